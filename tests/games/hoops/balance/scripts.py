"""Scripts that score in only one way. Their numbers are a match's state, so one compiled bot plays
thousands of different scripts in a batch.

A script reacts in the very next tick, and chases rebounds as the hard bots do.
"""

import math

from ecs import F32, U8, Bool, Component, OneMatch, bot, default
from ecs.schema.component import fields_of
from games.hoops.bots import arcade_defence, attack, chase, defence, passing, press
from games.hoops.bots.sight import Move, look, nearest_rival, ticks_aloft
from games.hoops.bots.skills import ARCADE_SKILLS
from games.hoops.constants import ARCADE_SHOOTING, COURT, DUNKING, SHOOTING, SHOVING, SLAMMING
from games.hoops.controls import HoopsInput
from systems.basketball.arcade.dunks import can_lob, can_soar, dunker, to_hoop
from systems.basketball.arcade.shoves import can_slip
from systems.basketball.arcade.slams import dunk_chance
from systems.basketball.components import (
    BY_ALLEY_OOP,
    BY_DUNK,
    BY_THREE,
    FORWARD,
    MAKE,
    MISS,
    NOBODY,
    PLAY,
    TEAM,
    Ball,
    Player,
    Scoreboard,
)
from systems.basketball.plane import along, direction, distance, length, turned, vector
from systems.basketball.shot import odds

REFLEXES = ARCADE_SKILLS["hard"]._replace(reaction_seconds=0, block_chance=1, learning=0)
CLOCK_TICKS = 560


def tuned(low, high):
    return default(low, within=(low, high))


class Script(Component):
    """A way of scoring, and the numbers that the search tunes. A yes or no is a yes above 0.5."""

    way: U8
    teams: U8
    """A bit for each team that the script plays, so that no time goes on the other seats."""
    out: F32 = tuned(0, 1)
    """Where the scorer waits, from the near end to the far end of the range for its way."""
    angle: F32 = tuned(0, 1.2)
    """How far round from the middle of the court the scorer waits, in radians."""
    weave_ticks: F32 = tuned(10, 160)
    """How long a player makes for one wing before turning to the other."""
    weaves_on_turbo: F32 = tuned(0, 1)
    mate_out: F32 = tuned(20, 180)
    mate_angle: F32 = tuned(0, 1.2)
    screens: F32 = tuned(0, 1)
    """Whether the teammate stands in the way of the scorer's defender."""
    dodge_range: F32 = tuned(0, 70)
    swerve: F32 = tuned(0, 2.5)
    charge_from: F32 = tuned(80, 260)
    charge_turbo: F32 = tuned(0.1, 1)
    """The share of the turbo bar with which a run at the rim starts."""
    turn_back: F32 = tuned(15, 70)
    """The distance from the hoop at which a run that has not taken off is given up."""
    least_chance: F32 = tuned(0, 100)
    """The chance at which the script goes up, with a full shot clock."""
    impatience: F32 = tuned(0, 1)
    """The share of `least_chance` that is gone when the clock runs out."""
    release_tick: F32 = tuned(0, 16)
    """The tick of the jump at which a shot leaves. Below 1, it leaves from the floor."""
    fake_range: F32 = tuned(0, 30)
    pass_edge: F32 = tuned(0, 80)
    """How much more room the teammate must have for a pass."""
    shields: F32 = tuned(0, 1)
    slips: F32 = tuned(0, 1)
    spin_from: F32 = tuned(0, 200)
    """The distance from the hoop within which the holder spins at a defender who is close."""
    pulls_up: F32 = tuned(0, 1)
    """Whether the script jumps without stopping first."""
    backpedal: F32 = tuned(0, 0.3)
    gap: F32 = tuned(6, 45)
    off_ball_gap: F32 = tuned(6, 70)
    double_team: F32 = tuned(0, 1)
    sprint_gap: F32 = tuned(4, 60)
    swipe_chance: F32 = tuned(-0.3, 0.5)
    shove_range: F32 = tuned(0, 30)
    shoves_walkers: F32 = tuned(0, 1)
    block_tick: F32 = tuned(1, 20)
    """The tick of a shooter's jump at which the script jumps too."""
    guards_rim: F32 = tuned(0, 1)


RANGES = {name: each.within for name, each in fields_of(Script).items() if each.dtype.kind == "f"}


class Mind(Component):
    charging: Bool


@bot
def scripted(match: OneMatch, seat: int, mind: Mind) -> HoopsInput:
    """Plays the `Script` on each match's own entity, which is added after the first tick."""
    if match.tick == 0 or not match.single(Script).teams & 1 << TEAM[seat]:
        return HoopsInput()
    board, ball = match.single(Scoreboard), match.single(Ball)
    see, script = look(match, seat, (REFLEXES, REFLEXES)), match.single(Script)
    if board.phase != PLAY:
        mind.charging, move = False, Move(vector(COURT.centre, 0))
    elif ball.holder == seat:
        move = _lead(match, see, script, mind)
    elif ball.state in (MAKE, MISS):
        move = Move(chase.box_out(match, see))
    elif chase.fetches(match, see) or board.possession == NOBODY:
        move = Move(chase.meeting_point(match, see.me), jump=chase.leaps(match, see), turbo=True)
    elif board.possession == TEAM[seat]:
        move = _support(match, see, script, mind)
    else:
        move = _defend(match, see, script)
    return press(match, see, move)


def _wing(match, see, script, out, angle):
    """Return a place on the wing that the player makes for. Teammates take opposite wings."""
    team, sign = TEAM[see.me.who], (match.tick // int(script.weave_ticks) + see.me.who) % 2 * 2 - 1
    x = COURT.hoop_x(team) - FORWARD[team] * out * math.cos(angle)
    return vector(x, sign * min(out * math.sin(angle), COURT.half_depth - 5))


def _spot(match, see, script):
    arc = ARCADE_SHOOTING.three_point_range
    near, far = (arc + 3, arc + 60) if script.way == BY_THREE else (15, arc - 5)
    if script.way in (BY_DUNK, BY_ALLEY_OOP):
        near, far = 80, 200
    return _wing(match, see, script, near + (far - near) * script.out, script.angle)


def _sidestep(see, script, goal):
    way = goal - see.me.at
    rival = nearest_rival(see).at - see.me.at
    ahead, across = along(rival, direction(way)), along(rival, turned(direction(way)))
    if 0 < ahead < script.dodge_range and abs(across) < script.dodge_range / 2:
        return goal + turned(way) * (-script.swerve if across > 0 else script.swerve)
    return goal


def _least(match, script):
    return script.least_chance * (
        1 - script.impatience * match.single(Scoreboard).shot_clock / CLOCK_TICKS
    )


def _charge(match, see, script, mind, aim):
    """Sprint at the rim and jump as soon as that soars; or back off, and come again."""
    who = see.me.who
    rim, turbo = to_hoop(match, who, COURT), match.player(who, Player).turbo
    if length(rim) < script.turn_back or turbo == 0:
        mind.charging = False
    elif DUNKING.take_off_range < length(rim) < script.charge_from and turbo >= script.charge_turbo:
        mind.charging = True
    if not mind.charging:
        return Move(_sidestep(see, script, _spot(match, see, script)), aim)
    worth_it = dunk_chance(match, who, COURT, SLAMMING) >= _least(match, script)
    soars = worth_it and can_soar(match, who, COURT, DUNKING)
    return Move(
        _sidestep(see, script, see.me.at + rim),
        aim,
        jump=soars,
        turbo=match.player(who, Player).slipping == 0,
    )


def _room(see, player):
    return min(distance(rival.at, player.at) for rival in see.rivals)


def _lead(match, see, script, mind):
    me, ball = see.me, match.single(Ball)
    aim = attack.ball_side(see, shielding=script.shields > 0.5 and not ball.gathered)
    shoved = any(match.player(rival.who, Player).shoving == 2 for rival in see.rivals)
    rim, guard = to_hoop(match, me.who, COURT), nearest_rival(see)
    tight = _room(see, me) < SHOVING.turn_reach and match.player(guard.who, Player).off_balance == 0
    spins = (shoved and script.slips > 0.5) or (tight and length(rim) < script.spin_from)
    if spins and can_slip(match, me.who, SHOVING):
        mind.charging = True
        return Move(me.at + rim, aim, turbo=True, fake=True)
    if script.way == BY_ALLEY_OOP:
        spot = _sidestep(see, script, _wing(match, see, script, script.mate_out, script.mate_angle))
        return Move(spot, aim, throw=can_lob(match, me.who, COURT, DUNKING))
    freer = _room(see, see.mate) > _room(see, me) + script.pass_edge
    reachable = distance(me.at, see.mate.at) < passing.PASS_RANGE[1] and ball.age > 8
    if freer and reachable and not ball.gathered and passing.lane_is_clear(match, see):
        return Move(me.at, direction(passing.throw_to_mate(see)), throw=True)
    if script.way == BY_DUNK:
        return _charge(match, see, script, mind, aim)
    return _shoot(match, see, script, aim)


def _shoot(match, see, script, aim):
    """Weave until the shot is good enough, and take it."""
    me, shot = see.me, odds(match, see.me.who, COURT, SHOOTING)
    in_zone = (shot.points == 3) == (script.way == BY_THREE)
    if match.single(Ball).gathered:
        due = me.height == 0 or ticks_aloft(me) >= script.release_tick
        to_mate = direction(passing.throw_to_mate(see))
        return Move(me.at, aim if in_zone else to_mate, shoot=due and in_zone, throw=not in_zone)
    promise = 100 - shot.distance - shot.defenders + shot.catch + shot.streak
    if not in_zone or promise < max(_least(match, script), 1):
        goal = _sidestep(see, script, _spot(match, see, script))
        return Move(goal, aim, turbo=script.weaves_on_turbo > 0.5)
    guard, still = nearest_rival(see), shot.movement == 0 or script.pulls_up > 0.5
    balanced = match.player(guard.who, Player).off_balance == 0
    if balanced and distance(guard.at, me.at) < script.fake_range and see.whim < 0.7:
        return Move(me.at, aim, fake=True)
    plain = not can_soar(match, me.who, COURT, DUNKING)
    goes, jumps = (
        plain and still and match.player(me.who, Player).faking == 0,
        script.release_tick >= 1,
    )
    return Move(me.at, aim, jump=goes and jumps, shoot=goes and not jumps)


def _support(match, see, script, mind):
    if script.way == BY_ALLEY_OOP:
        return _charge(match, see, script, mind, vector(0, 0))
    if script.screens > 0.5:
        guard = min(see.rivals, key=lambda rival: distance(rival.at, see.mate.at))
        return Move(guard.at + direction(to_hoop(match, see.mate.who, COURT)) * 6)
    return Move(_wing(match, see, script, script.mate_out, script.mate_angle))


def _defend(match, see, script):
    """Stay goal-side of an opponent; and swipe, shove and block, or not."""
    me, holder, rival = see.me, match.single(Ball).holder, defence.opponent(match, see)
    if dunker(match) != NOBODY and script.guards_rim > 0.5:
        return arcade_defence.guard(match, see)
    for each in see.rivals:
        if each.who == holder and script.double_team > 0.5:
            rival = each
    on_ball, away = rival.who == holder, distance(rival.at, me.at)
    spot = defence.guarding_spot(
        see, rival, script.gap if on_ball else script.off_ball_gap, 0, script.backpedal
    )
    blocks = on_ball and rival.height > 0 and ticks_aloft(rival) == int(script.block_tick)
    fair_game = script.shoves_walkers > 0.5 or match.player(rival.who, Player).pace > 1
    player = match.player(me.who, Player)
    ready = player.turbo >= SHOVING.turbo_cost and player.swipe_wait == 0
    if player.shoving or (on_ball and ready and fair_game and away < script.shove_range):
        return Move(rival.at + rival.velocity * 0.15, shoot=True, turbo=True)
    swipes = defence.swipes(match, see, script.swipe_chance)
    sprints = distance(spot, me.at) > script.sprint_gap and not swipes
    return Move(spot, jump=blocks and away < 30, shoot=swipes, turbo=sprints)
