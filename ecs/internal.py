"""The parts of `ecs` that Backcourt's other packages use, and that programs may not rely on."""

from ecs.diagnostics.difference import Holder, Picture, first_difference, picture
from ecs.game.classes import kinds_of
from ecs.saving.atomic import write_whole
from ecs.schema.component import Kind, check_kinds, from_fields, from_records, to_records
from ecs.schema.event import NO_MATCH
from ecs.schema.fields import Field
from ecs.storage.events import Batch
from ecs.storage.storage import Values

__all__ = [
    "NO_MATCH",
    "Batch",
    "Field",
    "Holder",
    "Kind",
    "Picture",
    "Values",
    "check_kinds",
    "first_difference",
    "from_fields",
    "from_records",
    "kinds_of",
    "picture",
    "to_records",
    "write_whole",
]
