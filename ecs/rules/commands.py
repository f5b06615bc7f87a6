"""Queues an interpreted rule's commands, through the C that compiled rules call."""

from collections.abc import Mapping

from ecs.extension import ffi, lib
from ecs.rules.faults import Fault
from ecs.rules.runtime import runtime_of
from ecs.schema.component import Kind
from ecs.state import WorldState

SPAWN, DESPAWN, ADD, REMOVE = lib.ECS_SPAWN, lib.ECS_DESPAWN, lib.ECS_ADD, lib.ECS_REMOVE
SPAWN_UNNAMED = -1
"""The verb for a spawn whose serial the rule drops: RULE_SPAWN_UNNAMED of rule.h."""


def queue(state: WorldState, verb: int, target: int, records: Mapping[Kind, bytes]) -> int:
    """Queue a command as `rule_run.queue` does. For `SPAWN`, return the entity's serial."""
    runtime = runtime_of(state)
    run, kinds = runtime.run, runtime.words(list(records))
    buffers = [ffi.from_buffer(record) for record in records.values()]
    with state.storage.sealed:
        fault = run.queue(run, verb, target, len(buffers), kinds, buffers or ffi.NULL)
    if fault:
        raise Fault(fault, runtime.message())
    return int(run.detail[0].integer)
