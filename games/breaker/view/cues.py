"""Reads the last tick's events as cues. A view reads collision events just as the systems do."""

from ecs import World
from games.breaker.components import Broke, Cleared, Progress, Served, Strayed
from games.breaker.constants import LIFE_POINTS, Channel
from render import Cue
from systems.collision import Hit, OverlapBegin


def read_cues(world: World) -> list[Cue]:
    """Return the tick's cues. A brick's has its piece as `who`, and the streak as `amount`."""
    progress = world.resource(Progress)
    lives, over = int(progress.lives[0]), bool(progress.over[0])
    hits, broke = world.events(Hit), world.events(Broke)
    cues = [Cue("brick", int(p), int(n)) for p, n in zip(broke.piece, broke.streak, strict=True)]
    for name, channel in (("paddle", Channel.PADDLE), ("wall", Channel.WALL)):
        if len(hits.between(channel, Channel.BALL)):
            cues.append(Cue(name))
    cues += [Cue("serve")] * len(world.events(Served))
    cues += [Cue("left" if left else "idle", certain=True) for left in world.events(Strayed).left]
    if len(world.events(OverlapBegin).between(Channel.FLOOR, Channel.BALL)):
        cues += [Cue("miss", amount=lives, certain=True)] + [Cue("lost", certain=True)] * over
    if len(world.events(Cleared)):
        cues.append(Cue("won" if over else "cleared", amount=LIFE_POINTS * lives, certain=True))
    return cues
