"""Reads the last tick's events as cues."""

from ecs import World
from games.hoops.constants import COURT, MOVEMENT, TICK_RATE
from render import Cue
from systems import Position, Velocity
from systems.basketball import events
from systems.basketball.components import (
    ALLEY_OOP,
    ARCADE,
    COUNTDOWN,
    DUNK,
    JUMP_SHOT,
    NOBODY,
    OVER,
    TEAM,
    Ball,
    Player,
    Scoreboard,
    Terms,
)

MOVES = {
    "jump": events.Jumped,
    "soar": events.Soared,
    "pass": events.Passed,
    "swipe": events.Swiped,
    "lunge": events.Lunged,
    "push": events.Shoved,
    "spin": events.Spun,
}
FEATS = {
    "steal": events.Stole,
    "block": events.Blocked,
    "hot": events.GotHot,
    "cool": events.CooledOff,
    "slip": events.Slipped,
    "failed dunk": events.DunkFailed,
}
SLAMS = {DUNK: "dunk", ALLEY_OOP: "alley-oop"}
BASKETS = ("basket", *SLAMS.values())


def read_cues(world: World) -> list[Cue]:
    """Return the tick's cues. A cue that must not be rolled back, like a basket, is `certain`."""
    _, at = world.per_match(Ball, Position)
    board = world.resource(Scoreboard)
    hoop = int(at.xyz[0, 0] > COURT.centre)
    cues = [
        Cue(name, int(who), certain=name in FEATS)
        for name, kind in (MOVES | FEATS).items()
        for who in world.events(kind).player
    ]
    cues += _shots(world)
    cues += [Cue("bounce", amount=speed) for speed in world.events(events.Bounced).speed]
    clangs = world.events(events.Clanged)
    for speed, on_board in zip(clangs.speed, clangs.board, strict=True):
        cues.append(Cue("board" if on_board else "rim", hoop, speed))
    caught = world.events(events.Caught)
    for who, cut_off in zip(caught.player, caught.interception, strict=True):
        cues.append(Cue("steal", int(who), certain=True) if cut_off else Cue("catch", int(who)))
    shoves = world.events(events.Shoved)
    for target, floored in zip(shoves.target.tolist(), shoves.floored, strict=True):
        if target != NOBODY:
            cues.append(Cue("floored" if floored else "stood firm", target, certain=True))
    if len(world.events(events.DunkFailed)):
        cues = [cue for cue in cues if cue.name != "slam"]
    else:
        for airball in world.events(events.Missed).airball:
            cues.append(Cue("airball" if airball else "miss", hoop, certain=True))
    cues += [Cue("out", certain=True)] * len(world.events(events.WentOut))
    cues += [Cue("clock", certain=True)] * len(world.events(events.ClockRanOut))
    cues += [Cue("tip-off")] * len(world.events(events.TippedOff))
    if board.phase[0] == COUNTDOWN and board.phase_left[0] % TICK_RATE == TICK_RATE - 1:
        cues.append(Cue("count"))
    baskets = world.events(events.Basket)
    for who, points, kind in zip(baskets.player, baskets.points, baskets.kind, strict=True):
        # A shot is decided long before it drops, but a dunk can be blocked until its last tick.
        cues.append(Cue("swish", hoop, certain=kind in SLAMS))
        cues.append(Cue(SLAMS.get(kind, "basket"), int(who), int(points), certain=True))
        if board.phase[0] == OVER:
            cues.append(Cue("win", TEAM[who], certain=True))
    return cues


def _shots(world: World) -> list[Cue]:
    shots, cues = world.events(events.Shot), []
    for who, kind, perfect in zip(shots.player.tolist(), shots.kind, shots.perfect, strict=True):
        cues.append(Cue("slam" if kind in SLAMS else "shot", who))
        if kind == JUMP_SHOT and world.resource(Terms).style[0] == ARCADE:
            rising = world.grid(Player, Velocity)[1].xyz[0, who, 2] + MOVEMENT.gravity > 0
            timing = "perfect" if perfect else "early" if rising else "late"
            cues.append(Cue(timing, who, certain=True))
    return cues
