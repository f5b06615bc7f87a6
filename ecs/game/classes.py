"""Finds a game's classes, so that a name from a file or a socket can be looked up among them."""

from inspect import unwrap

from ecs.game.game import Game
from ecs.matches.prefab import Prefab
from ecs.schema.component import Component, Kind
from ecs.schema.identity import ChildOf, Match, Member


def kinds_of(game: Game) -> list[Kind]:
    """Return what set-up spawns, what systems write, and every other class that their modules name.

    The last covers what is spawned only in mid-match, which no system has to declare.
    """
    world = game.new_world()
    game.open(world, 0)
    systems = game.schedule.systems
    used = [*world._storage._names.values(), *(kind for each in systems for kind in each.writes)]
    named: list[Kind] = [ChildOf, Match, Member]
    for function in (game.setup, *(each.run for each in systems)):
        for value in getattr(unwrap(function), "__globals__", {}).values():
            named += _kinds_in(value)
    return list({kind.__name__: kind for kind in (*named, *used)}.values())


def _kinds_in(value: object) -> list[Kind]:
    if isinstance(value, Prefab):
        return [kind for part in (*value, *value._children) for kind in _kinds_in(part)]
    if isinstance(value, Component):
        return [type(value)]
    return [value] if isinstance(value, type) and issubclass(value, Component) else []
