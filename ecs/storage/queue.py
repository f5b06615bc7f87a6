"""The queue of commands: changes that wait for the end of the tick. C keeps it as bytes."""

from collections.abc import Iterable

import numpy as np

from ecs.extension import ffi, lib
from ecs.schema.fields import Array
from ecs.storage.storage import VERBS, Command, Storage


class CommandQueue:
    def __init__(self, storage: Storage) -> None:
        self._storage, self._c = storage, storage.c

    def __len__(self) -> int:
        count: int = self._c.command_count
        return count

    def push(self, command: Command, *, checked: bool = True) -> None:
        """Queue a command, after checking the entities that it names. A dead entity passes."""
        encoded = self._storage.encode(command.verb, len(command.ids), command.ids, command.values)
        encoded[0].serial = command.serial
        with self._storage.sealed:
            self._storage.check(lib.ecs_queue(self._c, encoded[0], checked))

    def commands(self, start: int = 0) -> list[Command]:
        """Return copies of the commands from the one at `start` on."""
        found, command = [], ffi.new("ecs_command *")
        offset = lib.ecs_queue_offset(self._c, start)
        while offset < self._c.queue.size:
            offset = lib.ecs_decode(self._c, offset, command)
            verb, values = VERBS[command.verb], {}
            for value in (command.values[n] for n in range(command.value_count)):
                kind = self._storage.kinds.listed[value.kind]
                values[kind] = np.zeros(command.count if value.each else 1, kind.dtype)
                if verb != "remove" and kind.dtype.itemsize:
                    ffi.memmove(values[kind], value.records, values[kind].nbytes)
            ids: Array = np.array(ffi.unpack(command.ids, command.count), np.int64)
            found.append(Command(verb, ids, values, command.serial))
        return found

    def replace(self, start: int, commands: Iterable[Command]) -> None:
        """Drop the commands from the one at `start` on, and queue others, unchecked."""
        lib.ecs_cut_queue(self._c, start)
        for command in commands:
            self.push(command, checked=False)
