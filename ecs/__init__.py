"""An archetype ECS on numpy structured arrays, with rollback and many matches in one world."""

from ecs.diagnostics.profiler import Profiler, Timings
from ecs.diagnostics.survey import Survey
from ecs.diagnostics.synctest import synctest
from ecs.errors import EcsError, EntityError, FieldError, RuleError, SaveError, StructureError
from ecs.game.bots import bot
from ecs.game.game import AWAY, BOT_LEVELS, Bots, Broadcast, Game
from ecs.matches.chance import roll
from ecs.matches.matches import MatchState
from ecs.matches.prefab import Prefab
from ecs.matches.results import Results
from ecs.queries.query import Query
from ecs.queries.terms import added, changed, optional
from ecs.rules.one_match import OneMatch
from ecs.saving.saving import load_world, save_world
from ecs.schedule.rule import rule
from ecs.schedule.schedule import Schedule
from ecs.schedule.system import System, system
from ecs.schema.component import Component
from ecs.schema.event import CLOSED, Event
from ecs.schema.fields import (
    F32,
    F64,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    Array,
    Bool,
    Id,
    Vec2,
    Vec3,
    Vec4,
    default,
)  # fmt: skip
from ecs.schema.identity import ChildOf, Entity, Level, Match, Member, Scenery
from ecs.schema.inputs import BOT, EMPTY, PERSON, UNSTAMPED, Input, held, one_shot, summed
from ecs.schema.order import Order
from ecs.storage.snapshot import Snapshot
from ecs.world import World

__all__ = [  # noqa: RUF022
    # Declaring data
    "Component", "Event", "CLOSED", "default",
    "Bool", "I8", "I16", "I32", "I64", "U8", "U16", "U32", "U64", "F32", "F64",
    "Vec2", "Vec3", "Vec4", "Id", "Array",
    # Worlds and matches
    "World", "Query", "Snapshot", "Entity", "Match", "Member", "Scenery", "MatchState",
    "Level", "Prefab", "ChildOf", "save_world", "load_world",
    # Systems
    "Schedule", "System", "system", "roll", "optional", "added", "changed",
    # Rules
    "rule", "OneMatch", "bot",
    # Measuring
    "Profiler", "Timings", "Survey",
    # Games
    "Game", "Results", "Broadcast", "AWAY", "Bots", "BOT_LEVELS", "synctest",
    "Input", "Order", "held", "one_shot", "summed", "EMPTY", "BOT", "PERSON", "UNSTAMPED",
    # Errors
    "EcsError", "EntityError", "FieldError", "StructureError", "SaveError", "RuleError",
]  # fmt: skip
