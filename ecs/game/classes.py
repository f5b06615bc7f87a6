"""Finds classes by name, so that a name from a file or a socket can make nothing else."""

from collections.abc import Iterator
from inspect import unwrap

from ecs.game.game import Game
from ecs.matches.prefab import Prefab, children_of
from ecs.queries.changes import seen
from ecs.schedule.schedule import plan_of
from ecs.schema.component import Component, Kind, check_kinds
from ecs.schema.identity import ENGINE_OWNED, ChildOf, Constant, Level
from ecs.state import state_of
from ecs.storage.kinds import yields_its_name


def classes_by_name(*known: Kind | Game) -> dict[str, Kind]:
    """Return the engine's classes, the `known` ones, and the `Seen` event of each, by name.

    A game stands for its own classes. Of two classes with one name, the later is taken,
    unless it yields its name.
    """
    kinds: list[Kind] = [ChildOf, Constant, Level, *ENGINE_OWNED]
    for each in known:
        kinds += _classes_of(each) if isinstance(each, Game) else [each]
    check_kinds(kinds)
    kinds.sort(key=yields_its_name, reverse=True)
    return {kind.__name__: kind for kind in (*kinds, *map(seen, kinds))}


def _classes_of(game: Game) -> Iterator[Kind]:
    """Yield a game's classes, from the least certain to the most.

    No system has to declare what it spawns, so every class that its module names is taken too.
    """
    systems = game.schedule.systems
    for function in (game.setup, *(each.run for each in systems)):
        for value in getattr(unwrap(function), "__globals__", {}).values():
            yield from _classes_in(value)
    yield from (*game.classes, *game.orders)
    for facts in plan_of(game.schedule).facts:
        yield from frozenset().union(*facts)
    world = game.new_world()
    game.open(world, 0)
    yield from state_of(world).storage.kinds.listed


def _classes_in(value: object) -> Iterator[Kind]:
    if isinstance(value, Prefab):
        for part in (*value, *children_of(value)):
            yield from _classes_in(part)
    elif isinstance(value, Component):
        yield type(value)
    elif isinstance(value, type) and issubclass(value, Component):
        yield value
