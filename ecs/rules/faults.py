"""What can go wrong as a rule runs. Compiled or interpreted, the error is the same."""

from typing import NamedTuple

from ecs.errors import EntityError, RuleError
from ecs.extension import lib
from ecs.rules.memo import memoised

_OVERTIME = "the match has used its {:,} ms of CPU time for one tick"
_FAULTS: dict[int, tuple[type[Exception], str]] = {
    lib.RULE_ZERO_DIVISOR: (ZeroDivisionError, "division by zero"),
    lib.RULE_OVERFLOW: (OverflowError, "an integer does not fit 64 bits"),
    lib.RULE_FLOAT_OVERFLOW: (OverflowError, "a result is too large for a float"),
    lib.RULE_NEGATIVE_ROOT: (ValueError, "a negative number has no square root"),
    lib.RULE_NOT_A_NUMBER: (ValueError, "NaN cannot become an integer"),
    lib.RULE_DOMAIN: (ValueError, "there is no remainder of an infinity, or by zero"),
    lib.RULE_NEGATIVE_SHIFT: (ValueError, "a shift count is negative"),
    lib.RULE_ZERO_STEP: (ValueError, "the step of a range is zero"),
    lib.RULE_INDEX: (IndexError, "index {} is out of range for {} items"),
    lib.RULE_LENGTHS: (ValueError, "the numbers of items on the two sides differ"),
    lib.RULE_NONE: (TypeError, "a value is None; test it with `is None` first"),
    lib.RULE_ASSERTION: (AssertionError, "an assertion failed"),
    lib.RULE_FIELD: (OverflowError, "{} does not fit {}, which takes {} to {}"),
    lib.RULE_FIELD_REAL: (OverflowError, "{} does not fit {}, which takes {} to {}"),
    lib.RULE_MISSING: (EntityError, "no entity with serial {} has {}; test with match.has()"),
    lib.RULE_NOT_SINGLE: (EntityError, "the match has {} entities with {}, where one is needed"),
    lib.RULE_NO_PLAYER: (IndexError, "seat {} is not among the match's entities with {}"),
    lib.RULE_SCENERY: (EntityError, "this entity is scenery, which never changes"),
    lib.RULE_NO_MEMORY: (MemoryError, "there is no memory left"),
    lib.RULE_NOT_WHOLE: (TypeError, "an integer is needed, and this number is a float"),
    lib.RULE_WRONG_TYPE: (TypeError, "a value here may have several types, and has the wrong one"),
    lib.RULE_NEGATIVE_POWER: (ValueError, "a negative power cannot be masked or reduced"),
    lib.RULE_DIGITS: (ValueError, "a rule rounds a float to 0 to 22 digits"),
    lib.RULE_NEGATIVE_SIZE: (ValueError, "the length of an array is negative"),
    lib.RULE_UNORDERED: (TypeError, "these cannot be compared: one holds a NaN, or has no order"),
    lib.RULE_CONSTANT: (TypeError, "this collection is a constant; change a copy of it"),
    lib.RULE_NO_RESULT: (TypeError, "the function has ended without a return"),
    lib.RULE_TOO_DEEP: (RecursionError, f"a recursion may be {lib.RULE_MOST_DEPTH:,} calls deep"),
    lib.RULE_TOO_MANY: (
        MemoryError,
        f"the collections of one call of a rule may take {lib.RULE_ARENA_BYTES >> 20} MiB",
    ),
    lib.RULE_OVERTIME: (RuntimeError, f"{_OVERTIME}; does a loop here never end?"),
    lib.RULE_FLOOD: (
        MemoryError,
        f"in one tick, a match may queue and send {lib.RULE_MOST_CHANGES:,} commands and events, "
        f"with {lib.RULE_MOST_BYTES >> 20} MiB of components",
    ),
    lib.RULE_REFUSED: (ValueError, "{}"),
}


class Fault(Exception):  # noqa: N818
    """A fault's number, and the details for its message. `Site.explain` makes it an error."""


class Raised(NamedTuple):
    """A `raise` statement: its class, its text, and a `struct` code for each number shown."""

    cls: type[Exception]
    template: str
    codes: str

    def fault(self, numbers: tuple[float, ...]) -> Fault:
        return Fault(lib.RULE_RAISED, self.cls, self.template.format(*numbers))


def builtin_error(fault: int, *details: object) -> Exception:
    """Return the error for a fault that arose outside any rule."""
    builtin, words = _FAULTS[fault]
    return builtin(words.format(*details))


@memoised
def _also(builtin: type[Exception]) -> type[RuleError]:
    """Return a `RuleError` that is also what Python would have raised."""
    members = {
        "__module__": "ecs",
        "__init__": RuleError.__init__,
        "__str__": RuleError.__str__,
        "__reduce__": lambda error: (RuleError, error.args, vars(error)),
    }
    bases = [
        each
        for each in (builtin, RuleError)
        if each is RuleError or not issubclass(RuleError, each)
    ]
    return type(builtin.__name__, tuple(bases), members)


def native_overtime(system: str, match: int, milliseconds: int) -> RuleError:
    """Return the error for a match that has spent its budget in a system that is written in C."""
    where = f", match {match}" if match >= 0 else ""
    return _also(RuntimeError)(f"in {system}{where}: {_OVERTIME.format(milliseconds)}")


class Site(NamedTuple):
    """A statement of a rule, or of a function that a rule calls."""

    file: str
    line: int
    function: str
    text: str
    hidden: bool = False
    """Whether the module sets `__tracebackhide__`, so that a fault is blamed on the caller."""

    def error(self, cls: type[RuleError], cause: str, where: str = "") -> RuleError:
        error = cls(f"{self.file}:{self.line}: in {self.function}{where}: {cause}\n    {self.text}")
        error.file, error.line, error.cause = self.file, self.line, cause
        return error

    def explain(self, fault: Fault, match: int | None, entity: int | None) -> RuleError:
        number, *details = fault.args
        builtin, words = (details.pop(0), "{}") if number == lib.RULE_RAISED else _FAULTS[number]
        where = "" if match is None else f", match {match}"
        if entity is not None:
            where += f", entity {entity}" if match is None else f", serial {entity}"
        error = self.error(_also(builtin), words.format(*details), where)
        error.match, error.entity = match, entity
        return error
