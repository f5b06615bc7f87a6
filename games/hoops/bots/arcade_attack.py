"""Attacking in Arcade: drives and dunks, cuts and alley-oops, pump fakes and timed jump shots."""

from ecs import OneMatch
from games.hoops.bots import attack, drives, passing
from games.hoops.bots.scouting import fear_of_blocks
from games.hoops.bots.sight import TOP_TICK, Move, Sight, nearest_rival, ticks_aloft
from games.hoops.constants import BLOCKING, COURT, DUNKING, SHOOTING, TICK_RATE
from systems.basketball.arcade.blocks import shot_blocker
from systems.basketball.arcade.dunks import can_lob, can_soar, lane_is_open, to_hoop
from systems.basketball.components import (
    ARCADE,
    CERTAIN,
    NOBODY,
    Ball,
    Player,
    Scoreboard,
    Terms,
)
from systems.basketball.plane import direction, distance, length
from systems.basketball.shot import odds

GOOD_SHOT = (1.55, 0.7)
"""The points that a shot must promise with a full shot clock, and with none left."""
SETTLE_TICKS, LOOK_TICKS = 3, 14
"""How long a bot holds the ball before it thinks of a shot, and of a pass."""
LAST_TICKS = 40
WORTH_A_PASS = 1.2
"""The fewest points that a bot expects of its own shot when it weighs a pass against it."""
DRIFT_KEPT = 0.2
"""The share of its speed that a bot who pulls up has left at the top of the jump."""
FAKE_SHARE = 0.5
"""The share of its closely guarded shots that a bot fakes first."""


def lead(match: OneMatch, see: Sight) -> Move:
    """With the ball: finish at the rim, find the teammate, rise for a good shot, or get free."""
    me, ball, skill = see.me, match.single(Ball), see.skill
    player, rim = match.player(me.who, Player), to_hoop(match, me.who, COURT)
    alert = (ball.fed or ball.age > SETTLE_TICKS) and see.whim < skill.act_chance
    if skill.passes and can_lob(match, me.who, COURT, DUNKING):
        return Move(me.at, direction(rim), throw=see.whim < 2 * skill.act_chance)
    if ball.gathered:
        return _release(match, see)
    clear = drives.rim_is_clear(match, see)
    if skill.jumps and clear and can_soar(match, me.who, COURT, DUNKING):
        return Move(me.at + rim, direction(rim), jump=see.whim < 3 * skill.act_chance, turbo=True)
    if drives.sees_shove(match, see) or (alert and clear and drives.spins_to_rim(match, see)):
        return Move(me.at + rim, direction(rim), turbo=True, fake=True)

    terms, board = match.single(Terms, Scoreboard)
    clock = terms.shot_clock_seconds * TICK_RATE
    ticks_left = clock - board.shot_clock
    promise = _promise(match, see)
    charging = drives.charges(match, see)
    open_lane = charging and clear and lane_is_open(match, me.who, COURT, DUNKING)
    good = promise >= attack.good_enough(ticks_left / clock, GOOD_SHOT) and not open_lane
    wanted = passing.is_called(match, see) or (
        alert
        and ball.age > LOOK_TICKS
        and not (open_lane or good)
        and passing.is_better(see, max(promise, WORTH_A_PASS))
    )
    if skill.passes and wanted and passing.lane_is_clear(match, see):
        return Move(me.at, direction(passing.throw_to_mate(see)), throw=True)

    hasty = 1 - see.whim < skill.rush_chance and promise > GOOD_SHOT[1]
    if player.faking > 0 or good or hasty or ticks_left < LAST_TICKS:
        return _rise(match, see, ready=alert or hasty, hurried=ticks_left < LAST_TICKS)
    goal = (
        me.at + rim if charging or drives.is_crowded(match, see) else attack.open_spot(match, see)
    )
    aim = attack.ball_side(see, shielding=skill.shields_ball)
    return Move(goal if open_lane else attack.round_defenders(see, goal), aim, turbo=charging)


def support(match: OneMatch, see: Sight) -> Move:
    """Without the ball: get open, or cut to the rim and go up for a lob."""
    me, mate = see.me, see.mate
    in_range = length(to_hoop(match, mate.who, COURT)) < DUNKING.lob_range and mate.height == 0
    if not (see.skill.passes and see.skill.jumps and in_range and drives.charges(match, see)):
        return Move(attack.open_spot(match, see))
    rim = me.at + to_hoop(match, me.who, COURT)
    free = drives.rim_is_clear(match, see) and can_soar(match, me.who, COURT, DUNKING)
    return Move(attack.round_defenders(see, rim), jump=free, turbo=True)


def _promise(match: OneMatch, see: Sight) -> float:
    """Return the points to expect of a shot from here, once the bot has risen."""
    shot = odds(match, see.me.who, COURT, SHOOTING)
    losses = shot.distance + shot.defenders + shot.movement * DRIFT_KEPT
    if see.skill.jumps:
        losses -= shot.defenders * SHOOTING[ARCADE].rise_over / 2
    chance, guard = min(1 + (shot.catch + shot.streak - losses) / CERTAIN, 1), nearest_rival(see)
    balanced = match.player(guard.who, Player).off_balance == 0
    if balanced and distance(guard.at, see.me.at) < BLOCKING.range:
        chance *= 1 - fear_of_blocks(match, see)
    return chance * shot.points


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
    """Shoot at about the top of the jump. Seeing a block, a bot may shoot early or pass."""
    me, aloft = see.me, ticks_aloft(see.me)
    error = 2 * match.roll("bot release", me.who, tick=match.tick - aloft) - 1
    due = me.height == 0 or aloft >= TOP_TICK - 0.5 + error * see.skill.release_error
    guard, alert = nearest_rival(see), see.whim < see.skill.act_chance
    if shot_blocker(match, me.who, COURT, BLOCKING) != NOBODY:
        looks_up = see.whim < see.skill.act_chance / 2 and see.skill.passes
        if looks_up and passing.lane_is_clear(match, see):
            return Move(me.at, direction(passing.throw_to_mate(see)), throw=True)
    elif alert and aloft > TOP_TICK / 2 and distance(guard.at, me.at) < BLOCKING.reach:
        due = due or guard.height + guard.rise > BLOCKING.lowest
    return Move(me.at, direction(to_hoop(match, me.who, COURT)), shoot=due)
