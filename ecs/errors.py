"""The mistakes that the engine refuses. A refused operation has changed nothing."""


class EcsError(Exception):
    """Any misuse of the engine. The message says what to do instead."""


class EntityError(EcsError, LookupError):
    """An id is dead, was never given out, or lacks the component that was asked for."""


class FieldError(EcsError, ValueError):
    """A value does not fit its field, or a field may not be written."""


class UnknownFieldError(FieldError, AttributeError):
    """A component has no field of that name."""


class StructureError(EcsError, RuntimeError):
    """Rows would move under a running loop, or were used after they had moved."""


class RuleError(EcsError):
    """A rule does what rules cannot do, or has failed as it ran.

    A failure is also the error that Python would have raised, such as a `ZeroDivisionError`.
    """

    file = ""
    line = 0
    cause = ""
    """The message, without the file and line."""
    match: int | None = None
    """The row of the match in which the rule failed."""
    entity: int | None = None
    """The serial of the entity that the failed statement is about; outside matches, its id."""


class SaveError(EcsError):
    """A world cannot be saved or loaded. The message is one line: the file, and then the cause."""
