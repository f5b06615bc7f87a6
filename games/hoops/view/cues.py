"""Reads the last tick's events as cues."""

from ecs import World
from games.hoops.constants import COURT
from render import Cue
from systems import Position
from systems.basketball import events
from systems.basketball.components import OVER, TEAM, Ball, Scoreboard

PLAYER_EVENTS = {
    "jump": events.Jumped,
    "pass": events.Passed,
    "swipe": events.Swiped,
    "shot": events.Shot,
}


def read_cues(world: World) -> list[Cue]:
    """A cue that must not be shown and then rolled back, such as a basket, is `certain`."""
    _, at = world.per_match(Ball, Position)
    board = world.resource(Scoreboard)
    hoop = int(at.xyz[0, 0] > COURT.centre)
    cues = [
        Cue(name, int(who))
        for name, kind in PLAYER_EVENTS.items()
        for who in world.events(kind).player
    ]
    cues += [Cue("bounce", amount=speed) for speed in world.events(events.Bounced).speed]
    clangs = world.events(events.Clanged)
    for speed, on_board in zip(clangs.speed, clangs.board, strict=True):
        cues.append(Cue("board" if on_board else "rim", hoop, speed))
    caught = world.events(events.Caught)
    for who, cut_off in zip(caught.player, caught.interception, strict=True):
        cues.append(Cue("steal", int(who), certain=True) if cut_off else Cue("catch", int(who)))
    cues += [Cue("steal", int(who), certain=True) for who in world.events(events.Stole).player]
    for airball in world.events(events.Missed).airball:
        cues.append(Cue("airball" if airball else "miss", hoop, certain=True))
    cues += [Cue("out", certain=True)] * len(world.events(events.WentOut))
    cues += [Cue("clock", certain=True)] * len(world.events(events.ClockRanOut))
    baskets = world.events(events.Basket)
    for who, points in zip(baskets.player, baskets.points, strict=True):
        cues += [Cue("swish", hoop), Cue("basket", int(who), int(points), certain=True)]
        if board.phase[0] == OVER:
            cues.append(Cue("win", TEAM[who], certain=True))
    return cues
