"""The sync test: a match must come out the same after a rollback, and among other matches.

State that lives outside the world survives a restore, so a resimulated tick comes out differently.
Such a fault may never happen twice, so the world is copied after every system of every tick, and
the copies are searched once two checksums disagree.
"""

from collections import deque
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from ecs.diagnostics.difference import Holder, Picture, first_difference, picture
from ecs.diagnostics.observer import Observer
from ecs.errors import EcsError
from ecs.game.classes import classes_by_name
from ecs.game.game import Game
from ecs.schedule.plan import Step
from ecs.schema.component import Kind
from ecs.schema.inputs import BOT, Input
from ecs.storage.snapshot import Snapshot, take_snapshot
from ecs.world import World

Check = Literal["rollback", "batch", "classes"]
END = "end of tick"
HEAD_START = 7
"""The ticks by which some matches in the batch are older than the tested match."""

_CAUSES = {
    "rollback": ("at first", "after a rollback", "state is kept outside the world"),
    "batch": ("alone", "among other matches", "a rule depends on other matches, ids or match rows"),
}
_HOLDERS = {
    "serial": "the entity with serial {}",
    "entity": "entity {}",
    "event": "event {} of its class",
    "command": "queued command {}",
    "world": "the world",
}


class Desync(NamedTuple):
    """The first thing that came out differently. As text, it is one line with every field."""

    tick: int
    """The tick that differed, counted from 1. The set-up is tick 0."""
    expected: int
    found: int
    """With `expected`, the two checksums after the tick that differed."""
    check: Check = "rollback"
    system: str = ""
    """The first system after which there was a difference; or "set-up", or "end of tick"."""
    holder: Holder = "serial"
    entity: int = 0
    """Who differed. As `holder` says, it is a serial, an id, or an event's or command's index."""
    component: str = ""
    field: str = ""
    """The field that differed; or empty, if only one side has the component."""
    values: tuple[Any, Any] = (None, None)

    def __str__(self) -> str:
        if self.check == "classes":
            return (
                f"tick {self.tick}: the world holds {self.component}, which a late joiner, a "
                f"replay or load_world would not know; list it: Game(classes=[{self.component}])"
            )
        first, second, cause = _CAUSES[self.check]
        if not self.component:
            what = f"the checksum was {self.expected:016x} {first}, and {self.found:016x} {second}"
        else:
            name = f"{self.component}.{self.field}" if self.field else self.component
            one, other = (v if self.field else "there" if v else "missing" for v in self.values)
            holder = _HOLDERS[self.holder].format(self.entity)
            what = f"{name} of {holder} was {one} {first}, and {other} {second}"
        return f"tick {self.tick}, system {self.system}: {what}; {cause}"


SystemSnapshots = dict[str, Snapshot]
"""The world after each system of one tick, by name."""


class _SnapshotRecorder(Observer):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.snapshots: SystemSnapshots = {}
        self.start()

    def _wrap(self, step: Step) -> Callable[[World], None]:
        def run_and_record(world: World) -> None:
            step.run(world)
            self.record(step.name)

        return run_and_record

    def record(self, name: str) -> None:
        self.snapshots[name] = take_snapshot(self._state.storage, self.snapshots.get(name))

    def finish(self, match: int, checksum: int) -> "_TickRun":
        self.record(END)
        return _TickRun(self._world, match, self.snapshots, checksum)


class _TickRun(NamedTuple):
    """One run of a tick: the first, or one after a rollback or among other matches."""

    world: World
    match: int
    snapshots: SystemSnapshots
    checksum: int

    def picture(self, name: str, check: Check) -> Picture:
        self.world.restore(self.snapshots[name])
        (row,) = self.world.matches.rows(self.match)
        return picture(self.world, row, outside=check == "rollback")


class _HistoryEntry(NamedTuple):
    before: Snapshot
    inputs: Input
    run: _TickRun


def _explain(tick: int, check: Check, first: _TickRun, second: _TickRun) -> Desync:
    for name in first.snapshots:
        found = first_difference(first.picture(name, check), second.picture(name, check))
        if found:
            return Desync(tick, first.checksum, second.checksum, check, name, *found)
    return Desync(tick, first.checksum, second.checksum, check, name)


def _unknown_classes(world: World, known: set[Kind]) -> list[str]:
    """Name the components of entities that could not be read back. Events are always declared."""
    held = {kind for table in world.tables() for kind in table.kinds}
    return sorted(kind.__name__ for kind in held - known)


def _roll_back(
    game: Game, ticks: int, seed: int, depth: int, on_tick: Callable[[], object]
) -> Desync | None:
    world, bots = game.new_world(), game.new_bots()
    match = int(game.open(world, seed)[0])
    recorder, resimulated = _SnapshotRecorder(world), SystemSnapshots()
    history: deque[_HistoryEntry] = deque()
    known = set(classes_by_name(game).values())
    for tick in range(1, ticks + 1):
        oldest = history.popleft() if len(history) == depth else None
        before = world.snapshot(oldest.before if oldest else None)
        recorder.snapshots = oldest.run.snapshots if oldest else {}
        inputs = game.step_offline(world, bots)
        history.append(_HistoryEntry(before, inputs, recorder.finish(match, world.checksum())))
        world.restore(history[0].before)
        recorder.snapshots = resimulated
        for again, played in enumerate(history, tick - len(history) + 1):
            game.step(world, played.inputs)
            found = world.checksum()
            if found != played.run.checksum:
                return _explain(again, "rollback", played.run, recorder.finish(match, found))
        if unknown := _unknown_classes(world, known):
            return Desync(tick, found, found, "classes", END, component=unknown[0])
        on_tick()
    return None


def _play_in_a_batch(game: Game, ticks: int, seed: int) -> Desync | None:
    """Play a lone match, and its twin behind three other matches, with equal inputs."""
    lone, batch, bots = game.new_world(), game.new_world(), game.new_bots()
    game.open(batch, [seed ^ 1, seed ^ 2])
    for _ in range(HEAD_START):
        game.step_offline(batch, bots)
    tested = [int(game.open(lone, seed)[0]), int(game.open(batch, [seed ^ 3, seed])[1])]
    recorders, lone_bots, batch_bots = (
        [_SnapshotRecorder(lone), _SnapshotRecorder(batch)],
        game.new_bots(),
        game.new_bots(),
    )
    for tick in range(ticks + 1):
        if tick:
            everyone = game.blank_inputs(batch, BOT)
            game.seat_bots(batch, everyone, batch_bots)
            game.stamp(batch, everyone)
            everyone.put(slice(-1, None), game.step_offline(lone, lone_bots))
            game.step(batch, everyone)
        sums = [lone.matches.checksum(tested[0]), batch.matches.checksum(tested[1])]
        if sums[0] != sums[1]:
            desync = _explain(
                tick, "batch", *map(_SnapshotRecorder.finish, recorders, tested, sums)
            )
            return desync if tick else desync._replace(system="set-up")
        if tick == ticks // 2:
            batch.matches.close(batch.matches.ids[0])  # This moves the twin to another row.
    return None


def synctest(
    game: Game,
    ticks: int,
    *,
    seed: int = 0,
    depth: int = 8,
    on_tick: Callable[[], object] = lambda: None,
) -> Desync | None:
    """Play a bot match, resimulating the last `depth` ticks after each. Return the first desync.

    If there is none, play the match again alone and among others, and compare the two runs.
    """
    if depth < 1:
        raise EcsError(f"a sync test's depth is how many ticks it rolls back, from 1; not {depth}")
    return _roll_back(game, ticks, seed, depth, on_tick) or _play_in_a_batch(game, ticks, seed)
