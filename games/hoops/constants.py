"""The numbers of Hoops. Changing one changes matches: raise RULES_VERSION with it."""

from dataclasses import replace

from systems.basketball.arcade.blocks import BlockTuning
from systems.basketball.arcade.dunks import DunkTuning
from systems.basketball.arcade.footwork import FootworkTuning
from systems.basketball.arcade.shoves import ShoveTuning
from systems.basketball.arcade.slams import SlamTuning
from systems.basketball.arcade.tip_off import TipOffTuning
from systems.basketball.court import Court
from systems.basketball.dribble import DribbleTuning
from systems.basketball.flight import BallTuning
from systems.basketball.locomotion import MovementTuning
from systems.basketball.passing import PassTuning
from systems.basketball.possession import CatchTuning
from systems.basketball.scoring import ScoreTuning
from systems.basketball.shot import ShotTuning
from systems.basketball.steal import StealTuning

RULES_VERSION = 4
TICK_RATE = 40
STICK_STEPS = 8
AIM_STEPS = 31
SWITCH_TICKS = 2
CALL_TICKS = 30

COURT = Court(
    length=450,
    half_depth=100,
    flare=20,
    apron=40,
    hoop_setback=26,
    hoop_height=36,
    rim_radius=6.5,
    rim_thickness=1,
    board_setback=9,
    board_width=36,
    board_thickness=2,
    board_bottom=32,
    board_top=56,
    tick_rate=TICK_RATE,
)
MOVEMENT = MovementTuning(
    radius=4,
    speed_kept=0.4,
    acceleration=80,
    air_speed_kept=0.92,
    air_acceleration=12.8,
    top_speed=135,
    jump_speed=5,
    gravity=0.4,
    pace_per_speed=0.011,
)
BALL = BallTuning(
    radius=3,
    gravity=0.1,
    spin=0.001,
    floor_restitution=0.6,
    bounce_speed_kept=0.55,
    roll_speed_kept=0.95,
    fastest_bounce=2.0,
    slowest_bounce=0.35,
    hoop_restitution=0.55,
    fastest_rebound=2.3,
    slowest_rebound=0.7,
    inward_kick=0.5,
    rattle_depth=2,
    rattle_speed=(1.1, 2.2),
)
CATCHING = CatchTuning(
    reach=8,
    pickup_height=1,
    catch_height=16,
    thrower_wait_ticks=20,
    feed_ticks=5,
    box_out=(0, 10),
    reach_per_power=0.75,
)
DRIBBLING = DribbleTuning(
    offset_x=12,
    offset_y=6,
    carry_height=3.5,
    start_height=3.6,
    bounce_speed=2.5,
    gravity=0.15,
    gravity_per_speed=0.0005,
)
CLASSIC_PASSING = PassTuning(height=3.5, speed=300, rise=2, gravity=0.2)
CLASSIC_STEALING = StealTuning(
    reach=13, reach_up=26, chance=0.3, cooldown_ticks=30, immune_ticks=20
)
CLASSIC_SHOOTING = ShotTuning(
    lossless_range=50,
    loss_per_unit=0.5,
    guard_range=28,
    loss_per_defender=15,
    still_speed=0.5,
    loss_per_speed=10,
    three_point_range=120,
    miss_distance=(5, 15),
    lowest_release=1.5,
    rise=(4, 8),
    full_rise_range=200,
    gravity=0.12,
)
SCORING = ScoreTuning(
    basket_radius=6,
    net_speed=0.7,
    pause_ticks=80,
    rematch_ticks=400,
    countdown_ticks=3 * TICK_RATE,
    marks=(
        ((80, 0, 0), (190, -130, 0), (370, 0, 0), (260, -130, 0)),
        ((80, -14, 0), (80, 14, 0), (370, -14, 0), (370, 14, 0)),
    ),
)

# The tuning of the Arcade style.
ARCADE_PASSING = replace(CLASSIC_PASSING, speed=440, rise=1.6)
ARCADE_STEALING = replace(
    CLASSIC_STEALING,
    chance=0.25,
    reach=15,
    spin_chance=0.3,
    chance_per_stealing=0.04,
    reach_per_stealing=0.6,
)
ARCADE_SHOOTING = replace(
    CLASSIC_SHOOTING,
    lossless_range=0,
    base_loss=16,
    loss_per_unit=0.23,
    deep_range=118,
    deep_loss_per_unit=0.5,
    loss_per_range=0.07,
    guard_range=31,
    guard_fade=20,
    head_start=16,
    reach_per_power=1.6,
    loss_per_defender=60,
    loss_per_speed=6,
    rise=(4.5, 5.5),
    gravity=0.24,
    release_loss=30,
    release_speeds=(0.65, 3.65),
    rise_over=0.35,
    rise_over_height=30,
    catch_bonus=18,
    catch_ticks=44,
    streak_bonus=15,
)
FOOTWORK = FootworkTuning(
    turbo_pace=1.45,
    turbo_ticks=56,
    refill_ticks=140,
    fake_ticks=10,
    spin_pace=0.6,
    off_balance_pace=0.5,
    swipe_recovery_ticks=14,
    jump_recovery_ticks=36,
)
DUNKING = DunkTuning(
    take_off_range=72,
    range_per_dunking=3,
    take_off_speed=140,
    lane_width=15,
    rim_zone=16,
    flair=3,
    flair_per_dunking=0.5,
    dunk_ticks=22,
    hang_ticks=40,
    height=44,
    arm=9,
    lob_range=230,
    lob_speed=7,
    lob_ticks=(16, 26),
    lob_gravity=0.35,
)
SLAMMING = SlamTuning(
    points=2,
    contest_range=(34, 58),
    head_start=44,
    standing_loss=35,
    leaping_loss=55,
    loss_per_power=0.1,
    loss_per_dunking=0.1,
    streak_bonus=15,
    release_height=1,
    speed=3,
    clang_speed=(40, 2.2),
    gravity=0.1,
)
SHOVING = ShoveTuning(
    turbo_cost=0.35,
    wind_up_ticks=8,
    cooldown_ticks=48,
    reach=20,
    chance=0.3,
    sprint_chance=0.4,
    chance_per_power=0.04,
    down_ticks=36,
    recovery_ticks=36,
    spill_speed=(0.3, 1),
    spill_gravity=0.2,
    slip_turbo_cost=0.3,
    slip_ticks=12,
    turn_reach=18,
    turn_ticks=20,
)
BLOCKING = BlockTuning(
    reach=16,
    range=22,
    lowest=12,
    reach_up=17,
    rim_reach=11,
    rim_reach_up=12,
    rim_range=26,
    rim_ticks=6,
    swat_speed=(110, 1.2),
    swat_gravity=0.2,
    recovery_ticks=36,
)
TIP_OFF = TipOffTuning(stand_back=32, toss_speed=5.4, toss_gravity=0.2, toss_drift=12)
HABIT_KEPT = 0.5
"""The share of a team's habits that is left after each of its baskets."""

# Pairs of tunings, indexed by style: Classic, then Arcade.
PASSING = (CLASSIC_PASSING, ARCADE_PASSING)
STEALING = (CLASSIC_STEALING, ARCADE_STEALING)
SHOOTING = (CLASSIC_SHOOTING, ARCADE_SHOOTING)
