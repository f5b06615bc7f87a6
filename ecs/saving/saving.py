"""Saved worlds: all that a snapshot holds, as plain numbers under the names of their fields.

Names are looked up among the classes that the caller gives, so a file can run no code.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from ecs.errors import EcsError, SaveError
from ecs.game.classes import classes_by_name
from ecs.game.game import Game
from ecs.rules.runtime import set_budget
from ecs.saving.atomic import write_whole
from ecs.saving.columns import MemoryBudget, StoredField, stored_fields
from ecs.saving.container import LARGEST, file_parts, read_file
from ecs.saving.loader import Loader
from ecs.saving.outline import Outline, SavedArray, SavedCommand, SavedComponent, SavedEvents
from ecs.schema.component import Kind, fields_of
from ecs.schema.fields import Array
from ecs.state import state_of
from ecs.storage.inspection import by_name
from ecs.world import World

IDS, SLOTS = StoredField("ids", "<i8", ()), StoredField("slots", "<u4", ())
SMALLEST_BUDGET = 2**26


def save_world(world: World, path: str | PathLike[str], *, limit: int = LARGEST) -> None:
    """Write a world to a file, between ticks. If saving fails, an older file stays as it was."""
    with _naming_the_file(path):
        write_whole(Path(path), *saved_parts(world, limit))


def saved_parts(world: World, limit: int = LARGEST) -> list[bytes]:
    """Return the bytes of a saved world, in order."""
    with state_of(world).storage.holding:
        state_of(world).access.check_settled("save the world")
        outline, arrays = _contents(world)
    return file_parts(outline, arrays, limit)


def _contents(world: World) -> tuple[Outline, list[bytes]]:
    arrays: list[bytes] = []

    def array(field: StoredField, column: Array) -> SavedArray:
        arrays.append(field.encode(column))
        return SavedArray(field.type[1:], column.shape)  # type: ignore[arg-type]

    def component(kind: Kind, records: Array | None) -> SavedComponent:
        if records is None:
            return SavedComponent(kind.__name__, {})
        fields = {field.name: array(field, records[field.name]) for field in stored_fields(kind)}
        return SavedComponent(kind.__name__, fields)

    commands = state_of(world).queue.commands()
    if any(command.serial for command in commands):  # From a rule that ran outside a tick.
        raise EcsError("cannot save while a rule's commands are queued; call world.flush() first")
    slots, free, generation = state_of(world).storage.index()
    outline = Outline(
        generation=generation,
        slots=array(IDS, slots["id"]),
        free=array(SLOTS, free),
        tables=[
            [component(k, table.records(k) if fields_of(k) else None) for k in by_name(table)]
            for table in state_of(world).storage.filled()
        ],
        events=[
            SavedEvents(sender, component(sent.kind, records))
            for sent in state_of(world).events.sent()
            for sender, records in sent.batches()
        ],
        commands=[
            SavedCommand(verb, array(IDS, ids), [component(*each) for each in values.items()])
            for verb, ids, values, _ in commands
        ],
    )
    return outline, arrays


def load_world(
    path: str | PathLike[str], *known: Kind | Game, lossy: bool = False, limit: int = LARGEST
) -> World:
    """Return the world in a file, given its component and event classes.

    A game stands for its own classes, and gives its `match_time`. A field that the file lacks takes
    its default. A field that the classes lack is an error, or with `lossy` is left out.
    """
    classes = classes_by_name(*known)
    budget = MemoryBudget(max(4 * limit, SMALLEST_BUDGET))  # Padding can nearly treble a record.
    with _naming_the_file(path):
        try:
            outline, data = read_file(Path(path), limit)
            world = Loader(classes, data, budget, lossy).load(outline)
        except SaveError:
            raise
        except EcsError as error:
            raise SaveError(f"damaged: {error}") from None
    for game in known:
        if isinstance(game, Game):
            set_budget(world, game.match_time)
    return world


@contextmanager
def _naming_the_file(path: str | PathLike[str]) -> Iterator[None]:
    try:
        yield
    except SaveError as error:
        raise SaveError(f"{path}: {error}") from None
    except OSError as error:
        raise SaveError(f"{path}: {error.strerror or error}") from error
