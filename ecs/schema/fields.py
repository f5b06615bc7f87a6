"""The types that a component's fields are declared with, and the check on their values.

A field is a scalar type such as `F32`, a fixed run of them, `Annotated[I16, 2]`, or a grid,
`Annotated[I16, (4, 8)]`.
"""

from dataclasses import dataclass
from math import prod
from numbers import Number
from struct import Struct
from struct import error as StructError  # noqa: N812
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, TypeVar, get_args, get_origin

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs.errors import FieldError
from ecs.extension import array_like

if TYPE_CHECKING:
    from ecs.schema.value import Value

Array = NDArray[Any]
Mode = Literal["held", "one-shot", "summed"]
_CODES = {
    "i1": "b", "i2": "h", "i4": "i", "i8": "q", "u1": "B", "u2": "H", "u4": "I", "u8": "Q",
    "f4": "f", "f8": "d",
}  # fmt: skip
"""The letter of `struct` for each of numpy's types."""
ScalarT = TypeVar("ScalarT", bound=np.generic)


class Column(Generic[ScalarT]):
    """Tells a type checker what a field reads as, and that it takes anything array-like."""

    if TYPE_CHECKING:
        # `Any` gives `zip` and `enumerate` an item type, which mypy cannot find in a `Value`.
        def __get__(self, instance: object, owner: type | None = None) -> Value | Any: ...
        def __set__(self, instance: object, value: ArrayLike) -> None: ...


@dataclass(frozen=True)
class _Width:
    """A vector's length. `Annotated` flattens when it nests, and with a plain number here
    `Annotated[Vec3, 4]` could not be told from `Annotated[F32, 3, 4]`."""

    length: int


Bool = Column[np.bool_]
I8 = Column[np.int8]
I16 = Column[np.int16]
I32 = Column[np.int32]
I64 = Column[np.int64]
U8 = Column[np.uint8]
U16 = Column[np.uint16]
U32 = Column[np.uint32]
U64 = Column[np.uint64]
F32 = Column[np.float32]
F64 = Column[np.float64]
Vec2 = Annotated[F32, _Width(2)]
Vec3 = Annotated[F32, _Width(3)]
Vec4 = Annotated[F32, _Width(4)]
Id = Annotated[I64, "id"]


@dataclass(frozen=True)
class Options:
    """What stands to the right of `=` in a field's declaration."""

    default: ArrayLike | None = None
    within: tuple[float, float] | None = None
    mode: Mode | None = None
    names: tuple[str, ...] = ()
    formerly: ArrayLike | None = None


def default(
    value: ArrayLike,
    *,
    within: tuple[float, float] | None = None,
    names: tuple[str, ...] = (),
    formerly: ArrayLike | None = None,
) -> Any:
    """Declare a default other than zero, and the range that a constructor accepts.

    One number fills an array. `names` stand for 0, 1 and so on, which are then the range.
    `formerly` is the value that the field takes from a file that was saved before it existed.

        class Settings(Component):
            lives: U8 = default(3, within=(1, 9))
            weather: U8 = default("rain", names=("sun", "rain"), formerly="sun")
    """
    return Options(value, (0, len(names) - 1) if names else within, None, tuple(names), formerly)


def extremes(values: Array) -> tuple[Any, Any]:
    """Return the least and greatest of some numbers, or NaN if there is one among them.

    On a few values, `argmin` takes a fifth of the time of `min`.
    """
    return values.item(values.argmin()), values.item(values.argmax())


def _shape(label: str, notes: list[Any]) -> tuple[int, ...]:
    """Return the shape that the notes of an `Annotated` give. A later note wraps an earlier one."""
    shape: tuple[int, ...] = ()
    for note in notes:
        if isinstance(note, _Width):
            shape = (note.length, *shape)
        elif isinstance(note, Number | tuple | list):
            lengths = note if isinstance(note, tuple) else (note,)
            if not all(type(n) is not bool and isinstance(n, int | np.integer) for n in lengths):
                raise FieldError(f"{label} has the shape {note!r}; write one as 5, or as (4, 8)")
            if min(lengths, default=0) < 1:
                raise FieldError(f"{label} has the shape {note!r}; each length must be 1 or more")
            shape = (*map(int, lengths), *shape)
    if len(bare := [int(note) for note in notes if isinstance(note, int | np.integer)]) > 1:
        raise FieldError(
            f"{label} has several lengths, whose order is unclear; give its shape as one tuple, "
            f"rows first: Annotated[..., {tuple(bare)}]. For an Annotated inside another, or to "
            f"open files that were saved with this field, write {tuple(reversed(bare))}"
        )
    return shape


class Field:
    """One declared field: its numpy type and shape, its default and its limits."""

    def __init__(self, owner: str, name: str, hint: object, options: Options) -> None:
        self._declaration = owner, name, hint, options
        self.name = name
        self.label = f"{owner}.{name}"
        column, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
        if get_origin(column) is not Column:
            raise FieldError(
                f"{self.label} is declared as {hint!r}; use a field type of ecs, "
                "such as F32, I32, Bool or Vec3"
            )
        self.dtype: np.dtype[Any] = np.dtype(get_args(column)[0])
        self.shape = _shape(self.label, notes)
        self.shape_without_tuples = _shape(self.label, [n for n in notes if type(n) is not tuple])
        """The field's shape in a file from a release that ignored a tuple in `Annotated`."""
        self.holds_id = "id" in notes
        self.within = options.within
        self.mode = options.mode
        self.names = options.names
        self.limits: tuple[float, float] | None = None
        if self.dtype.kind == "b":
            self.limits = (0, 1)
        elif self.dtype.kind != "f":
            self.limits = (np.iinfo(self.dtype).min, np.iinfo(self.dtype).max)
        if self.within:
            self._check_range(np.array(self.within), self.limits)
        plain = tuple if len(self.shape) == 1 else int if self.limits else float
        self._plain = {plain, int} if plain is float else {plain}
        """The types of value that `struct` converts, several times faster than numpy does."""
        if self.within or self.dtype.kind == "b" or len(self.shape) > 1:
            self._plain = set()
        self._pack = Struct(f"={prod(self.shape)}{_CODES.get(self.dtype.str[1:], 'x')}").pack
        self._zero = np.zeros(self.shape, self.dtype)
        self.default = self._filled(self._zero if options.default is None else options.default)
        self.default_is_zero = not any(self.default.tobytes())
        self.formerly = self.default if options.formerly is None else self._filled(options.formerly)

    def __reduce__(self) -> tuple[Any, ...]:
        """cloudpickle copies the classes of the main script, and so their fields."""
        return Field, self._declaration

    def _filled(self, value: ArrayLike) -> Array:
        """Convert a default. One number, or one row, fills an array."""
        if isinstance(value, str) and self.names:
            value = self._numbered(value)
        given = np.asarray(value, object).shape
        if given != self.shape[len(self.shape) - len(given) :]:
            raise FieldError(f"{self.label} needs one default of shape {self.shape}, not {given}")
        return self.convert(value if given == self.shape else np.broadcast_to(value, self.shape))

    def _numbered(self, name: str) -> int:
        if name not in self.names:
            raise FieldError(f"{self.label} is {' or '.join(self.names)}, not {name!r:.60}")
        return self.names.index(name)

    def convert(self, value: ArrayLike) -> Array:
        """Return a read-only copy of one value, or of one per row, in this field's type."""
        if self.names and isinstance(value, str):
            value = self._numbered(value)
        if type(value) in self._plain:
            try:
                data = self._pack(*value) if self.shape else self._pack(value)  # type: ignore[misc]
                return array_like(self._zero, data)
            except (StructError, OverflowError):
                pass  # The general path below converts the value, or says what is wrong.
        try:
            given = np.asarray(value)
        except ValueError:
            raise FieldError(f"{self.label} was given rows of different lengths") from None
        if given.dtype.kind not in "biuf":
            raise FieldError(f"{self.label} takes {self.dtype} numbers, not {value!r:.60}")
        if self.shape and given.shape[-len(self.shape) :] != self.shape:
            raise FieldError(
                f"{self.label} takes shape {self.shape}, or that for each row; got {given.shape}"
            )
        if given.dtype.kind == "f" and self.limits:
            if np.count_nonzero(np.floor(given) != given):
                raise FieldError(f"{self.label} takes whole numbers; round the value first")
            if self.dtype == np.uint64:  # numpy makes floats of [1, 2**63 + 1], and loses bits.
                given = np.array(value, object)
        if self.within or given.dtype != self.dtype:
            self._check_range(given, self.within or self.limits)
        converted = given.astype(self.dtype, order="C")
        converted.setflags(write=False)
        return converted

    def _check_range(self, given: Array, limits: tuple[float, float] | None) -> None:
        if limits is None or given.size == 0:
            return
        low, high = limits
        for extreme in extremes(given):
            if not low <= extreme <= high:
                raise FieldError(f"{self.label} takes {low} to {high}; got {extreme}")
