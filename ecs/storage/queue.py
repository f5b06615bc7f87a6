"""The queue of commands: changes that wait for the end of the tick."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from ecs.schema.fields import Array
from ecs.storage.access import Access, match_rows
from ecs.storage.storage import Values

Verb = Literal["spawn", "spawn child", "despawn", "add", "remove", "set"]


class Command(NamedTuple):
    """One queued change. For a spawn, `ids` holds each new entity's match, or 0 for none.

    A prefab's children follow their root's spawn, depth first. Their parents have no serials yet,
    so their `ChildOf` holds their depth instead.
    """

    verb: Verb
    ids: Array
    values: Values


class CommandQueue:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._commands: list[Command] = []

    def __len__(self) -> int:
        return len(self._commands)

    def push(self, command: Command) -> None:
        """Queue a command, after checking the entities that it names. Dead ones pass."""
        verb, ids, values = command
        if not len(ids):
            return
        storage, is_spawn = self._access.storage, verb.startswith("spawn")
        if not is_spawn or ids.any():
            living = ids[storage.entities.alive(ids)]
            if len(living) < len(ids):
                storage.entities.check_given(ids)
            if is_spawn:
                match_rows(storage, living)
            else:
                self._access.targets(living, values if verb == "add" else ())
        self._commands.append(command)

    def commands(self, start: int = 0) -> list[Command]:
        """Return the commands from the one at `start` on."""
        return self._commands[start:]

    def replace(self, start: int, commands: Iterable[Command]) -> None:
        """Put other commands, unchecked, in the place of those from `start` on."""
        self._commands[start:] = commands
