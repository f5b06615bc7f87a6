"""Saved worlds: all that a snapshot holds, as plain numbers under the names of their fields.

Names are looked up among the classes that the caller gives, so a file can run no code.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from ecs.errors import EcsError, SaveError
from ecs.game.classes import kinds_of
from ecs.game.game import Game
from ecs.saving.container import LARGEST, read_file, write_file
from ecs.saving.loader import Loader
from ecs.schema.component import Kind, check_kinds
from ecs.schema.fields import Array
from ecs.schema.identity import ENGINE_OWNED, ChildOf, Constant
from ecs.storage.inspection import by_name
from ecs.world import World


def save_world(world: World, path: str | PathLike[str], *, limit: int = LARGEST) -> None:
    """Write a world to a file, between ticks. If that fails, an older file stays as it was."""
    world._access.check_between_ticks("save the world")
    arrays: list[bytes] = []

    def array(values: Array) -> list[Any]:
        arrays.append(values.astype(values.dtype.newbyteorder("<"), copy=False).tobytes())
        return [values.dtype.str[1:], values.shape]

    def component(kind: Kind, records: Array | None) -> dict[str, Any]:
        fields = {} if records is None else {name: array(records[name]) for name in kind._fields}
        return {"name": kind.__name__, "fields": fields}

    entities = world._storage.entities
    outline = {
        "generation": entities.generation,
        "slots": array(entities.ids[: entities.used]),
        "free": array(entities.free[: entities.free_count]),
        "tables": [
            [component(k, table.records(k) if k._fields else None) for k in by_name(table)]
            for table in world._storage.filled()
        ],
        "events": [
            {"sender": sender, "event": component(kind, records)}
            for kind, batches in world._events.current.items()
            for sender, records in batches
        ],
        "commands": [
            {"verb": verb, "ids": array(ids), "values": [component(*v) for v in values.items()]}
            for verb, ids, values in world.commands._queue
        ],
    }
    with _naming(path):
        write_file(Path(path), outline, arrays, limit)


def load_world(
    path: str | PathLike[str], *known: Kind | Game, lossy: bool = False, limit: int = LARGEST
) -> World:
    """Return the world in a file, given its component and event classes.

    A game stands for its own classes. A field that the file lacks takes its default. One that the
    classes lack is an error, or with `lossy` is left out.
    """
    kinds = {kind.__name__: kind for kind in _classes(known)}
    with _naming(path):
        try:
            outline, data = read_file(Path(path), limit)
            return Loader(kinds, data, lossy).load(outline)
        except SaveError:
            raise
        except EcsError as error:
            raise SaveError(f"damaged: {error}") from None
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError):
            raise SaveError("damaged: its outline does not describe a world") from None


@contextmanager
def _naming(path: str | PathLike[str]) -> Iterator[None]:
    try:
        yield
    except SaveError as error:
        raise SaveError(f"{path}: {error}") from None
    except OSError as error:
        raise SaveError(f"{path}: {error.strerror or error}") from error


def _classes(known: Iterable[Kind | Game]) -> list[Kind]:
    kinds: list[Kind] = [ChildOf, Constant, *ENGINE_OWNED]
    for each in known:
        if isinstance(each, Game):
            kinds += kinds_of(each)
        else:
            check_kinds([each])
            kinds.append(each)
    return kinds
