"""The parts of `ecs` that Backcourt's other packages use, and that programs may not rely on."""

from ecs.diagnostics.difference import Holder, Picture, first_difference, picture
from ecs.diagnostics.sampler import Sampler, Stack
from ecs.game.batch import NEXT_SEED, PLAY_ON, Batch, Step
from ecs.game.c_source import (
    build_libraries,
    c_source,
    libraries_of,
    manifests_of,
    programs_of,
    sampled_sites,
)
from ecs.game.classes import classes_by_name
from ecs.game.digest import rules_digest
from ecs.game.game import compiled_functions, moves_of
from ecs.game.isolation import Trial, check_sizes, failing_rows, only_rows, undo
from ecs.game.seats import copy_seats
from ecs.game.seeds import SeedFinder
from ecs.game.shard import Setting, observations, unmirror_seat
from ecs.rules import maths
from ecs.rules.faults import Site
from ecs.rules.fused import native_call
from ecs.rules.native import (
    InboxLink,
    Links,
    Native,
    QueryLink,
    address_of,
    in_rules,
    native,
    precomputed,
)
from ecs.rules.runtime import runtime_of, set_budget
from ecs.saving.atomic import naming_errors, when_free, write_whole
from ecs.saving.columns import MemoryBudget, StoredField, records_from_columns, stored_fields
from ecs.saving.contents import MatchContents, SentEvents, last_events, scenery_of
from ecs.saving.outline import Sender
from ecs.saving.saving import saved_parts
from ecs.schedule.rule import native_system
from ecs.schedule.schedule import plan_of
from ecs.schema.component import (
    Kind,
    check_kinds,
    fields_of,
    from_fields,
    from_records,
    records_under,
    to_records,
)
from ecs.schema.event import NO_MATCH
from ecs.schema.fields import Field
from ecs.schema.inputs import controls_of, set_order
from ecs.schema.layout import check_layout
from ecs.schema.order import ORDER_BYTES, ORDERS_WAITING, checked_order, payload_of
from ecs.state import state_of
from ecs.storage.inspection import by_name
from ecs.storage.storage import Values
from ecs.storage.table import Table

__all__ = [  # noqa: RUF022
    # Classes, and their values as arrays
    "Kind", "Field", "Values", "NO_MATCH", "check_kinds", "fields_of", "controls_of",
    "from_fields", "from_records", "records_under", "to_records",
    # Storing components, and reading them back
    "StoredField", "stored_fields", "records_from_columns", "classes_by_name", "MemoryBudget",
    "write_whole", "when_free", "naming_errors", "saved_parts",
    # Storing matches
    "MatchContents", "SentEvents", "Sender", "last_events", "scenery_of",
    # Comparing two worlds
    "Picture", "Holder", "picture", "first_difference",
    # Offering C to rules, and running it beside them
    "Native", "QueryLink", "InboxLink", "Links", "address_of", "native", "native_system",
    "native_call", "in_rules", "precomputed", "runtime_of", "maths", "check_layout",
    # The compiled form of a game
    "plan_of", "c_source", "programs_of", "libraries_of", "manifests_of", "build_libraries",
    "rules_digest", "compiled_functions",
    # Finding the hot lines of rules
    "Sampler", "Stack", "Site", "sampled_sites",
    # Stepping a game
    "moves_of", "copy_seats", "set_budget", "check_sizes",
    # Carrying orders
    "ORDER_BYTES", "ORDERS_WAITING", "checked_order", "payload_of", "set_order",
    # Stepping a learning environment
    "Batch", "Setting", "Step", "NEXT_SEED", "PLAY_ON", "observations", "unmirror_seat",
    # Finding the match that an error belongs to
    "Trial", "failing_rows", "only_rows", "undo", "SeedFinder",
    # What a world holds
    "state_of", "Table", "by_name",
]  # fmt: skip
