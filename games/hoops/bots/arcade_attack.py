"""Attacking in Arcade: drives and dunks, cuts and alley-oops, pump fakes and timed jump shots."""

from ecs import OneMatch
from games.hoops.bots import attack, passing
from games.hoops.bots.sight import TOP_TICK, Move, Sight, nearest_rival, ticks_aloft
from games.hoops.constants import BLOCKING, COURT, DUNKING, SHOOTING, SHOVING, SLAMMING, TICK_RATE
from systems.basketball.arcade.blocks import shot_blocker
from systems.basketball.arcade.dunks import can_lob, can_soar, lane_is_open, to_hoop
from systems.basketball.arcade.shoves import can_slip
from systems.basketball.arcade.slams import dunk_chance
from systems.basketball.components import ARCADE, NOBODY, Ball, Player, Scoreboard, Terms
from systems.basketball.plane import direction, distance, length
from systems.basketball.shot import odds

GOOD_SHOT = (1.6, 0.6)
"""The points that a shot must promise with a full shot clock, and with none left."""
SETTLE_TICKS, LOOK_TICKS = 3, 24
"""How long a bot holds the ball before it thinks of a shot, and of a pass."""
DRIVE_RANGE = 165
"""The furthest from the hoop that a run at the rim starts."""
DRIVE_TURBO = 0.4
"""The share of the turbo bar that a bot needs to start a run at the rim."""
CUT_FACTOR = 1.4
"""How many times as likely a run at the rim is without the ball as with it."""
LAST_TICKS = 40
WORTH_A_PASS = 1.2
"""The fewest points that a bot expects of its own shot when it weighs a pass against it."""
WORTH_A_DUNK = 50
"""The least chance at which a bot goes up for a dunk."""
SHOVE_RANGE, SLIP_TICKS = 32, 4
"""How near a shover must be to worry a bot, and how long before the shove lands it spins."""
FAKE_SHARE = 0.5
"""The share of its closely guarded shots that a bot fakes first."""
BREAK_LEAD = 10
"""How much nearer to the hoop than both defenders an attacker must be for a fast break."""


def lead(match: OneMatch, see: Sight) -> Move:
    """With the ball: finish at the rim, find the teammate, rise for a good shot, or get free."""
    me, ball, skill = see.me, match.single(Ball), see.skill
    player, rim = match.player(me.who, Player), to_hoop(match, me.who, COURT)
    alert = ball.age > SETTLE_TICKS and see.whim < skill.act_chance
    if skill.passes and can_lob(match, me.who, COURT, DUNKING):
        return Move(me.at, direction(rim), throw=see.whim < 2 * skill.act_chance)
    if ball.gathered:
        return _release(match, see)
    clear = dunk_chance(match, me.who, COURT, SLAMMING) >= WORTH_A_DUNK
    if skill.jumps and clear and can_soar(match, me.who, COURT, DUNKING):
        return Move(me.at + rim, direction(rim), jump=see.whim < 3 * skill.act_chance, turbo=True)
    if _sees_shove(match, see):
        return Move(me.at + rim, direction(rim), turbo=True, fake=True)

    terms, board = match.single(Terms, Scoreboard)
    clock = terms.shot_clock_seconds * TICK_RATE
    ticks_left = clock - board.shot_clock
    promise = _promise(match, see)
    charging = _charges(match, see)
    open_lane = charging and clear and lane_is_open(match, me.who, COURT, DUNKING)
    good = promise >= attack.good_enough(ticks_left / clock, GOOD_SHOT) and not open_lane
    wanted = passing.is_called(match, see) or (
        alert
        and ball.age > LOOK_TICKS
        and not (open_lane or good)
        and passing.is_better(see, max(promise, WORTH_A_PASS))
    )
    if skill.passes and wanted and passing.lane_is_clear(see):
        return Move(me.at, direction(passing.throw_to_mate(see)), throw=True)

    hasty = 1 - see.whim < skill.rush_chance and promise > GOOD_SHOT[1]
    if player.faking > 0 or good or hasty or ticks_left < LAST_TICKS:
        return _rise(match, see, ready=alert or hasty, hurried=ticks_left < LAST_TICKS)
    goal = me.at + rim if charging else attack.open_spot(match, see)
    aim = attack.ball_side(see, shielding=skill.shields_ball)
    return Move(attack.round_defenders(see, goal), aim, turbo=charging)


def support(match: OneMatch, see: Sight) -> Move:
    """Without the ball: get open, or cut to the rim and go up for a lob."""
    me, mate = see.me, see.mate
    in_range = length(to_hoop(match, mate.who, COURT)) < DUNKING.lob_range and mate.height == 0
    if not (see.skill.passes and see.skill.jumps and in_range and _charges(match, see)):
        return Move(attack.open_spot(match, see))
    rim = me.at + to_hoop(match, me.who, COURT)
    free = lane_is_open(match, me.who, COURT, DUNKING) and can_soar(match, me.who, COURT, DUNKING)
    return Move(attack.round_defenders(see, rim), jump=free, turbo=True)


def _sees_shove(match: OneMatch, see: Sight) -> bool:
    """Tell whether a shove is about to land, and the bot has noticed and can spin."""
    coming = any(
        match.player(rival.who, Player).shoving == SLIP_TICKS
        and distance(rival.at, see.me.at) < SHOVE_RANGE
        for rival in see.rivals
    )
    return coming and see.whim < see.skill.slip_chance and can_slip(match, see.me.who, SHOVING)


def _charges(match: OneMatch, see: Sight) -> bool:
    """Tell whether to sprint at the rim: on a fast break, or when a roll has planned a drive."""
    me = see.me
    player, rim = match.player(me.who, Player), to_hoop(match, me.who, COURT)
    fresh = player.pace > 1 or (player.turbo > DRIVE_TURBO and length(rim) > DUNKING.take_off_range)
    if not (see.skill.sprints and fresh and 2 * DUNKING.arm < length(rim) < DRIVE_RANGE):
        return False
    hoop = me.at + rim
    if all(distance(rival.at, hoop) > distance(me.at, hoop) + BREAK_LEAD for rival in see.rivals):
        return True
    plan = match.roll("bot drive", me.who, tick=attack.run_number(match))
    cutting = match.single(Ball).holder != me.who
    return plan < see.skill.drive_chance * (CUT_FACTOR if cutting else 1)


def _promise(match: OneMatch, see: Sight) -> float:
    """Return the points to expect of a shot from here, once the bot has stopped and risen."""
    shot = odds(match, see.me.who, COURT, SHOOTING)
    losses = shot.distance + shot.defenders
    if see.skill.jumps:
        losses -= shot.defenders * SHOOTING[ARCADE].rise_over / 2
    return min(100 - losses + shot.catch + shot.streak, 100) * shot.points / 100


def _rise(match: OneMatch, see: Sight, *, ready: bool, hurried: bool) -> Move:
    """Stop and jump. Against a defender who could block it, fake first, and let them come down."""
    me, guard = see.me, nearest_rival(see)
    aim = direction(to_hoop(match, me.who, COURT))
    close = distance(guard.at, me.at) < BLOCKING.reach and not hurried
    if match.player(me.who, Player).faking > 0 or (close and guard.height > 0 and guard.rise > 0):
        return Move(me.at, aim)
    set_to_block = close and match.player(guard.who, Player).off_balance == 0
    if set_to_block and match.roll("bot fake", me.who) < FAKE_SHARE:
        return Move(me.at, aim, fake=ready)
    goes = ready or hurried
    return Move(me.at, aim, jump=goes and see.skill.jumps, shoot=goes and not see.skill.jumps)


def _release(match: OneMatch, see: Sight) -> Move:
    """Shoot at about the top of the jump. A bot that sees a block coming may pass out of it."""
    me, aloft = see.me, ticks_aloft(see.me)
    error = 2 * match.roll("bot release", me.who, tick=match.tick - aloft) - 1
    due = me.height == 0 or aloft >= TOP_TICK - 0.5 + error * see.skill.release_error
    sees_it = see.whim < see.skill.act_chance / 2
    walled = due and sees_it and shot_blocker(match, me.who, COURT, BLOCKING) != NOBODY
    if walled and see.skill.passes and passing.lane_is_clear(see):
        return Move(me.at, direction(passing.throw_to_mate(see)), throw=True)
    return Move(me.at, direction(to_hoop(match, me.who, COURT)), shoot=due)
