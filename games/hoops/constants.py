"""The numbers of Hoops. Changing one changes matches: raise RULES_VERSION with it."""

from systems.basketball.court import Court
from systems.basketball.dribble import Handling
from systems.basketball.flight import Leather
from systems.basketball.locomotion import Legs
from systems.basketball.passing import Passing
from systems.basketball.possession import Hands
from systems.basketball.scoring import Scoring
from systems.basketball.shot import Shooting
from systems.basketball.steal import Stealing

RULES_VERSION = 1
TICK_RATE = 40
STICK_STEPS = 8
AIM_STEPS = 31
SWITCH_TICKS = 2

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
LEGS = Legs(
    radius=4, grip=0.4, push=80, air_grip=0.92, air_push=12.8, top_speed=135, jump=5, gravity=0.4
)
LEATHER = Leather(
    radius=3,
    gravity=0.1,
    spin=0.001,
    floor_bounce=0.6,
    floor_grip=0.55,
    roll_grip=0.95,
    highest_bounce=2.0,
    lowest_bounce=0.35,
    hoop_bounce=0.55,
    fastest_rebound=2.3,
    slowest_rebound=0.7,
    inward_kick=0.5,
    rattle_depth=2,
    rattle_out=(1.1, 2.2),
)
HANDS = Hands(reach=8, scoop_height=1, catch_height=16, thrower_wait=20)
HANDLING = Handling(
    offset_x=12,
    offset_y=6,
    carry_height=3.5,
    dribble_start=3.6,
    dribble_bounce=2.5,
    dribble_gravity=0.15,
    dribble_gravity_per_speed=0.0005,
)
PASSING = Passing(height=3.5, speed=300, rise=2, gravity=0.2, call_ticks=30)
STEALING = Stealing(reach=13, reach_up=26, chance=0.3, cooldown=30, grace=20)
SHOOTING = Shooting(
    sure_range=50,
    loss_per_unit=0.5,
    guard_range=28,
    loss_per_defender=15,
    still_speed=0.5,
    loss_per_speed=10,
    three_point_range=120,
    miss_by=(5, 15),
    lowest_release=1.5,
    rise=(4, 8),
    full_rise_range=200,
    gravity=0.12,
)
SCORING = Scoring(
    basket_radius=6,
    net_speed=0.7,
    pause_ticks=80,
    rematch_ticks=400,
    marks=((80, -14, 0), (80, 14, 0), (370, -14, 0), (370, 14, 0)),
)
