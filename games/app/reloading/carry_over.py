"""Moves a match from one version of its game to the next, by the names of classes and fields."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeVar

import numpy as np

from ecs import Array, Component, EcsError, Game, Match, Member, Order, World
from ecs.internal import (
    Kind,
    MatchContents,
    SentEvents,
    Values,
    classes_by_name,
    fields_of,
    from_records,
    records_from_columns,
    scenery_of,
)
from games.app.reloading.scenery import world_to_go_on_in

T = TypeVar("T", bound=Component)
Outline = dict[int, frozenset[str]]
"""The names of each entity's components, by its *place*: its serial less its match's own."""


class IncompatibleError(Exception):
    """The match cannot go on under the new version. The message says why."""


class Progress(NamedTuple):
    """A match as it stands, and as its game's set-up made it."""

    game: Game
    world: World
    start: MatchContents


def contents_of(world: World) -> MatchContents:
    return MatchContents.of(world.matches.export(world.matches.ids[0]))


def carried_settings(settings: Component, game: Game) -> Component:
    """Keep the settings that the player chose and the game still takes. Default the others."""
    usual = vars(type(settings)())
    chosen = {n: v for n, v in vars(settings).items() if not np.array_equal(v, usual[n])}
    return _fitted(chosen, game.settings)


def carried_orders(orders: Iterable[Order], game: Game) -> list[Order]:
    """Return the orders whose classes a game still has, by name, as its own."""
    kinds = {kind.__name__: kind for kind in game.orders}
    return [_fitted(vars(each), kinds[n]) for each in orders if (n := type(each).__name__) in kinds]


def _fitted(values: dict[str, Array], kind: type[T]) -> T:
    """Return a component with those of the values that its fields take."""
    taken = {}
    for name, value in values.items():
        with suppress(EcsError):
            taken[name] = getattr(kind(**{name: value}), name)
    return kind(**taken)


def carry_over(old: Progress, new: Progress) -> tuple[World, list[str]]:
    """Return the old match in a world of the new game, and the names of what it had to drop.

    `new` is a match that was just opened with the same seed. Neither is changed.
    """
    if old.game.seats != new.game.seats:
        raise IncompatibleError(f"the game had {old.game.seats} seats, and has {new.game.seats}")
    convert, now = _Converter(new.game), contents_of(old.world)
    gained = _gains(_outline([convert.table(each) for each in old.start.tables]), new.start)
    tables = [convert.table(each) for each in now.tables]
    events = [
        SentEvents(kind, sent.sender, convert.records(sent.kind, kind, sent.records))
        for sent in now.events
        if (kind := convert.successor(sent.kind))
    ]
    (own,) = (table for table in tables if Match in table)
    first, next_serial = own[Member]["serial"].item(), own[Match]["next_serial"].item()
    own[Match] = own[Match].copy()
    world, own[Match]["next_serial"] = world_to_go_on_in(new.game, old.world, next_serial)
    try:
        world.matches.adopt(MatchContents(tables, events, scenery_of(world)).to_state())
        for place, component in gained:
            if entity := int(world.matches.find(0, first + place)):
                world.add(entity, component)
        world.validate()
    except EcsError as error:
        raise IncompatibleError(str(error)) from None
    return world, sorted(convert.dropped)


class _Converter:
    def __init__(self, game: Game) -> None:
        self._classes = classes_by_name(game)
        self.dropped: set[str] = set()

    def successor(self, kind: Kind) -> Kind | None:
        name = kind.__name__
        found = self._classes.get(name) or getattr(sys.modules.get(kind.__module__), name, None)
        return found if isinstance(found, type) and issubclass(found, Component) else None

    def table(self, table: Values) -> Values:
        values = {}
        for kind, records in table.items():
            if successor := self.successor(kind):
                values[successor] = self.records(kind, successor, records)
            else:
                self.dropped.add(kind.__name__)
        return values

    def records(self, old: Kind, new: Kind, records: Array) -> Array:
        self.dropped |= {
            f"{old.__name__}.{name}" for name in fields_of(old).keys() - fields_of(new)
        }
        columns = {name: records[name] for name in fields_of(old)}
        for name, field in fields_of(new).items():  # `formerly` is for stored files, not reloads.
            columns.setdefault(name, np.broadcast_to(field.default, (len(records), *field.shape)))
        try:
            return records_from_columns(new, len(records), columns)
        except EcsError as error:
            raise IncompatibleError(str(error).replace("was saved", "was kept")) from None


def _places(tables: list[Values]) -> Iterator[tuple[int, Values, int]]:
    """Yield each entity's place, table and row. Unlike a serial, a place is free of the scenery."""
    first = min(table[Member]["serial"].min() for table in tables)
    for table in tables:
        for row, place in enumerate((table[Member]["serial"] - first).tolist()):
            yield place, table, row


def _outline(tables: list[Values]) -> Outline:
    return {
        place: frozenset(kind.__name__ for kind in table) for place, table, _ in _places(tables)
    }


def _gains(before: Outline, start: MatchContents) -> list[tuple[int, Component]]:
    """Return the components that set-up now gives to entities which it used to make without."""
    after = _outline(start.tables)
    if before.keys() == after.keys() and all(before[each] <= after[each] for each in after):
        return [
            (place, from_records(kind, records[[row]]) if fields_of(kind) else kind())
            for place, table, row in _places(start.tables)
            for kind, records in table.items()
            if kind.__name__ not in before[place]
        ]
    if lacking := set(after.values()) - set(before.values()):
        names = ", ".join(min(sorted(each - {Member.__name__}) for each in lacking))
        raise IncompatibleError(f"set-up now makes an entity that this match lacks, with {names}")
    return []
