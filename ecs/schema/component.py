"""Components: classes that declare a numpy structured dtype.

An instance is a bundle of arrays, one for each field. Made by its constructor, it is an immutable
*value*. Yielded by a query, it is a *view* of a table's columns. *Records* are the same data as
one structured array, which is how tables, events and commands keep it.
"""

import inspect
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, get_origin, get_type_hints

import numpy as np
from numpy.typing import ArrayLike

from ecs.errors import EcsError, FieldError, StructureError, UnknownFieldError
from ecs.extension import viewed_records
from ecs.schema.fields import Array, Field, Options


class Component:
    """Base of all components. A component with no fields is a tag, and takes no bytes.

    class Health(Component):
        points: F32

    Health(points=10)           # one value, for any number of rows
    Health(points=[5, 6, 7])    # one value for each row
    """

    dtype: ClassVar[np.dtype[np.void]] = np.dtype([])
    _fields: ClassVar[dict[str, Field]] = {}
    _defaults: ClassVar[dict[str, Array]] = {}
    _packing: ClassVar[list[tuple[str, Array, int]]] = []
    """Each field's name, default and offset, for `ecs/extension/values.c`."""

    def __init_subclass__(cls) -> None:
        fields: dict[str, Field] = {}
        for base in reversed(cls.__mro__[1:]):
            fields.update(getattr(base, "_fields", {}))
        declared = inspect.get_annotations(cls)
        for name, hint in get_type_hints(cls, include_extras=True).items():
            if name not in declared or get_origin(hint) is ClassVar:
                continue
            if name.startswith("_") or any(hasattr(base, name) for base in cls.__bases__):
                raise FieldError(f"{cls.__name__}.{name} is a reserved name; rename the field")
            options = vars(cls).get(name, Options())
            if name in vars(cls):
                delattr(cls, name)
            fields[name] = Field(
                cls.__name__, name, hint, options if type(options) is Options else Options(options)
            )
        cls._fields = fields
        cls.dtype = np.dtype([(f.name, f.dtype, f.shape) for f in fields.values()], align=True)
        cls._defaults = {name: field.default for name, field in fields.items()}
        cls._packing = [(name, f.default, offset_of(cls, name)) for name, f in fields.items()]

    def __init__(self, /, **values: ArrayLike) -> None:
        kind, arrays = type(self), self.__dict__  # `__getattr__` slows each lookup on `self`.
        fields = kind._fields
        arrays |= kind._defaults
        for name, value in values.items():
            if name not in fields:
                raise _missing(self, name)
            arrays[name] = fields[name].convert(value)

    @classmethod
    def blank(cls, *shape: int) -> Self:
        """Return writable rows of defaults that belong to no world."""
        records = np.zeros(shape, cls.dtype)
        for name, field in cls._fields.items():
            if not field.default_is_zero:
                records[name] = field.default
        return from_records(cls, records)

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value}" for name, value in self.__dict__.items())
        return f"{type(self).__name__}({values})"

    if not TYPE_CHECKING:  # A type checker that saw these methods would pass any misspelling.

        def __getattr__(self, name):
            raise _missing(self, name)

        def __setattr__(self, name, value):
            column = self.__dict__.get(name)
            if column is None:
                raise _missing(self, name)
            if column is value:  # `view.field += x` has already changed it in place.
                return
            try:
                column[...] = value
            except (ValueError, TypeError, OverflowError) as error:
                label = self._fields[name].label
                if not column.flags.writeable:
                    raise FieldError(
                        f"{label} is read-only here; write through a query, in a system that "
                        "declares the component, or call world.set()"
                    ) from None
                raise FieldError(
                    f"{label} holds {column.dtype} of shape {column.shape}: {error}"
                ) from None


ComponentT = TypeVar("ComponentT", bound=Component)
Kind = type[Component]


def _missing(component: Component, name: str) -> EcsError:
    kind = type(component).__name__
    if name in component._fields:
        return StructureError(
            f"these {kind} rows date from before a structural change, which may have moved them; "
            "run the query again"
        )
    fields = ", ".join(component._fields) or "no fields, being a tag"
    return UnknownFieldError(f"{kind} has no field {name!r}; it has: {fields}")


def check_kinds(kinds: Iterable[object]) -> None:
    """Refuse anything that is not a component class."""
    for kind in kinds:
        if not (isinstance(kind, type) and issubclass(kind, Component)):
            raise EcsError(f"expected a component class, such as Position, but got {kind!r}")


def fields_of(kind: Kind) -> Mapping[str, Field]:
    """Return a class's fields by name, in the order of their declaration."""
    return kind._fields


def offset_of(kind: Kind, name: str) -> int:
    """Return where a field starts in its component's record."""
    assert kind.dtype.fields
    return int(kind.dtype.fields[name][1])


def from_fields(kind: type[ComponentT], arrays: dict[str, Any]) -> ComponentT:
    """Bundle arrays as a component, with no copy and no check."""
    component = object.__new__(kind)
    component.__dict__.update(arrays)
    return component


def from_records(kind: type[ComponentT], records: Array) -> ComponentT:
    """View a structured array as a component."""
    component = object.__new__(kind)
    arrays = component.__dict__
    for name in kind._fields:
        arrays[name] = records[name]
    return component


def records_under(component: Component) -> Array | None:
    """Return the structured array that a component is a whole view of, as `blank`'s result is."""
    kind = type(component)
    return viewed_records(component.__dict__, kind._packing, kind.dtype)


def _is_constant(array: Array) -> bool:
    """Tell a constructor's copy, which never changes, from a view."""
    return array.base is None and array.flags.c_contiguous and not array.flags.writeable


def to_records(component: Component, count: int | None = None) -> Array:
    """Copy a component into read-only records: one for all rows, or `count` of them.

    With no count, the first field that has a value for each row decides the number of rows.
    """
    if not isinstance(component, Component):
        raise EcsError(f"expected a component value, such as Position(), but got {component!r}")
    length = 1
    for name, field in component._fields.items():
        array = getattr(component, name)
        if array.shape != field.shape:
            rows = array.shape[: array.ndim - len(field.shape)]
            length = count = len(array) if count is None else count
            if rows != (count,):
                raise FieldError(
                    f"{field.label} has shape {array.shape}; give one value of shape "
                    f"{field.shape}, or {count} of them"
                )
    if length > 1 and len(component._fields) == 1 and _is_constant(array):
        return np.frombuffer(array, component.dtype)
    records = np.zeros(length, component.dtype)
    for name, array in component.__dict__.items():
        records[name] = array
    records.setflags(write=False)
    return records
