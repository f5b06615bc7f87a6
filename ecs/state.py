"""All that a world holds. `World` is its public face, and the engine's parts share it."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

import numpy as np

from ecs.errors import EntityError
from ecs.schema.event import CLOSED
from ecs.schema.fields import Array, extremes
from ecs.schema.identity import ChildOf, Match, Member
from ecs.storage.access import Access, match_rows
from ecs.storage.events import Events
from ecs.storage.links import links_of
from ecs.storage.queue import CommandQueue, Verb
from ecs.storage.snapshot import Snapshot, check_snapshot, load_snapshot, save_snapshot
from ecs.storage.storage import Group, Storage, Values, pick

T = TypeVar("T")
LAST_SERIAL = 2**31 - 2


class Timer(Protocol):
    """Returns `work(*arguments)`, and may note how long that took under `name`."""

    def __call__(self, name: str, work: Callable[..., T], /, *arguments: Any) -> T: ...


def untimed(name: str, work: Callable[..., T], /, *arguments: Any) -> T:
    return work(*arguments)


class WorldState:
    def __init__(self) -> None:
        self.storage = Storage()
        self.events = Events()
        self.access = Access(self.storage, self.events)
        self.queue = CommandQueue(self.access)
        self.observer: Callable[[Any], None] | None = None
        """If set, it is given the schedule and runs each tick in its place."""
        self.timer: Timer = untimed
        """Snapshots, restores and checksums run through it."""

    def begin_tick(self) -> None:
        self.access.check_between_ticks("run a schedule")
        self.storage.check_unlocked()
        self.events.begin_tick()

    def end_tick(self) -> None:
        """Leave the systems' part of a tick, also after one of them has raised."""
        self.access.writes = None
        self.events.end_tick()
        # A traceback keeps a system's generators suspended, and so their query loops open.
        self.storage.loops.clear()

    def snapshot(self, into: Snapshot | None = None) -> Snapshot:
        """Take a snapshot, which unlike `World.snapshot` is allowed in the middle of a tick."""
        snapshot = Snapshot(self.storage) if into is None else into
        check_snapshot(snapshot, self.storage)
        save_snapshot(snapshot, self.events.current, self.queue.commands())
        return snapshot

    def restore(self, snapshot: Snapshot) -> None:
        check_snapshot(snapshot, self.storage)
        self.events.current, commands = load_snapshot(snapshot)
        self.queue.replace(0, commands)

    def spawn_in(self, match_ids: Array, values: Values) -> Array:
        """Spawn one entity in each of `match_ids`, counting serials up within each match."""
        storage, rows = self.storage, match_rows(self.storage, match_ids)
        clocks = [
            (table.records(Match)["next_serial"], table.records(Member)["match"])
            for table in storage.filled(Match)
        ]
        counts = np.bincount(rows, minlength=storage.match_count())
        after = counts.copy()
        for next_serial, own_rows in clocks:
            after[own_rows] += next_serial
        if len(rows) and extremes(after)[1] > LAST_SERIAL + 1:
            raise EntityError(f"a match has used its {LAST_SERIAL:,} serials; open a new one")
        order = rows.argsort(kind="stable")
        members = np.empty(len(rows), Member.dtype)
        members["match"] = rows
        members["serial"][order] = np.arange(len(rows)) + (after - counts.cumsum())[rows[order]]
        ids = storage.spawn(len(rows), values | {Member: members})
        for next_serial, own_rows in clocks:
            next_serial[:] = after[own_rows]
        return ids

    def despawn(self, groups: list[Group]) -> None:
        """Despawn entities with their descendants. A match's own entity takes the whole match."""
        storage = self.storage
        if storage.has_children and groups:
            ids = np.concatenate([table.ids[rows] for table, rows, _ in groups])
            groups = storage.groups(np.concatenate([ids, *links_of(self.access).below(ids)]))
        closing = [
            table.records(Member)["match"][rows]
            for table, rows, _ in groups
            if Match in table.kinds
        ]
        if not closing:
            storage.despawn(groups)
            return
        stays = np.ones(storage.match_count(), np.bool_)
        stays[np.concatenate(closing)] = False
        storage.despawn(groups)
        new_rows = np.where(stays, stays.cumsum() - 1, CLOSED)
        for table in storage.filled(Member):
            gone = np.flatnonzero(~stays[table.records(Member)["match"]])
            if len(gone):
                storage.despawn([Group(table, gone, slice(None))])
            members = table.records(Member)
            members["match"] = new_rows[members["match"]]
        self.events.renumber(new_rows)

    def finish_tick(self) -> None:
        """Apply the queued commands, and count each match's tick up."""
        self.flush()
        for table in self.storage.filled(Match):
            table.arrays(Match, True, (table.count,))["tick"] += 1

    def flush(self) -> None:
        if len(self.queue):
            self.storage.check_unlocked()
            queue = self.queue.commands()
            self.queue.replace(0, ())
            lineage: list[Array] = []
            for command in queue:
                if command.verb.startswith("spawn"):
                    self.apply_spawn(*command, lineage)
                else:
                    self._apply(*command)

    def apply_spawn(
        self, verb: Verb, match_ids: Array, values: Values, lineage: list[Array]
    ) -> None:
        """Apply a spawn. `lineage` keeps the ids that were last spawned at each depth."""
        storage, in_matches = self.storage, bool(match_ids[0])
        if in_matches:
            (places,) = storage.entities.alive(match_ids).nonzero()
            match_ids, values = match_ids[places], pick(values, places)
        depth = values[ChildOf]["parent"].item() if verb == "spawn child" else 0
        if depth:
            _, parents = storage.addresses(lineage[depth - 1])
            values = values | {ChildOf: parents.view(ChildOf.dtype)}
        lineage[depth:] = [
            self.spawn_in(match_ids, values)
            if in_matches
            else storage.spawn(len(match_ids), values)
        ]

    def _apply(self, verb: Verb, ids: Array, values: Values) -> None:
        storage = self.storage
        (places,) = storage.entities.alive(ids).nonzero()
        if len(places) > 1:  # An entity that is named twice changes once, to the later value.
            places = places[::-1][np.unique(ids[places][::-1], return_index=True)[1]]
        groups, values = storage.groups(ids[places]), pick(values, places)
        if verb == "despawn":
            self.despawn(groups)
        elif verb == "add":
            storage.change(groups, values, frozenset())
        elif verb == "remove":
            storage.change(groups, {}, frozenset(values))
        else:
            storage.write(groups, values)


class BaseWorld:
    """The base of `World`, by which the parts of `ecs` that lie below it can take one."""

    def __init__(self) -> None:
        self._state = WorldState()


def state_of(world: BaseWorld) -> WorldState:
    return world._state
