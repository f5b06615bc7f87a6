"""What a menu shows, as plain data. Importing this needs no display."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeVar

from render import theme
from render.drawing.canvas import Canvas
from render.drawing.image import Image

Option = TypeVar("Option")
Area = tuple[float, float, float, float]
SMALLEST_AREA = (120, 100)


@dataclass(frozen=True)
class Item:
    """A menu's row. Accepting it calls `choose`. Changing its `value` calls `turn` with -1 or 1."""

    label: str
    choose: Callable[[], object] | None = None
    value: str = ""
    turn: Callable[[int], object] | None = None
    _: KW_ONLY
    enabled: bool = True
    """False dims the row, which can then be selected and read, but not used."""
    marked: bool = False
    """True outlines the row, as the one of a list that is in force."""
    hint: str = ""
    """Words that replace the menu's note while the row is selected."""
    icon: Image | None = None
    frame: int = 0
    """The frame of `icon` that is shown."""
    retype: Callable[[str], object] | None = None
    """Takes a new `value`, of at most `longest` characters, that the player has typed."""
    longest: int = 40

    def __post_init__(self) -> None:
        for name in ("label", "value", "hint"):
            if not isinstance(text := getattr(self, name), str):
                raise TypeError(f"an Item's {name} is a str, not {text!r:.40}")
        if not (self.choose is None or callable(self.choose)):
            raise TypeError(f"{self.label!r} needs a function to call, not {self.choose!r:.40}")

    @staticmethod
    def choice(
        label: str,
        options: Sequence[Option] | Mapping[Option, str],
        current: Option,
        change: Callable[[Option], object],
        **keywords: Any,
    ) -> "Item":
        """Return a row that turns through options, or through a mapping's keys by their names."""
        values = [*options]
        if current not in values:
            raise ValueError(f"{current!r:.40} is not among the options of {label!r}")
        place = values.index(current)

        def turn(way: int) -> None:
            change(values[(place + way) % len(values)])

        name = options[values[place]] if isinstance(options, Mapping) else values[place]
        return Item(label, None, str(name), turn, **keywords)

    @staticmethod
    def text(
        label: str, text: str, change: Callable[[str], object], longest: int = 40, **keywords: Any
    ) -> "Item":
        """Return a row that opens a text field. A `ValueError` from `change` is shown there."""
        return Item(label, value=text, retype=change, longest=longest, **keywords)


@dataclass(frozen=True)
class Panel:
    """A game's own menu, as it is in one frame."""

    heading: str
    items: Sequence[Item]
    _: KW_ONLY
    note: str = ""
    area: Area = (360, 60, 920, 660)
    """The left, top, right and bottom on `theme.PAGE`. Items that do not fit scroll."""
    action: str = ""
    """During a match, the name of the action that takes keys or a gamepad in and out."""
    draw: Callable[[Canvas], object] | None = None
    """Draws more over the panel's backing or beside it, in the units of `theme.PAGE`."""
    hotspots: Mapping[Area, Callable[[], object]] = field(default_factory=dict)
    """Before a match, what a click does in each area of the page that `draw` has filled."""
    quick: bool = False
    """Before a match, True opens on the row that goes on, where the first item can be turned."""

    def __post_init__(self) -> None:
        (left, top, right, bottom), (width, height) = self.area, SMALLEST_AREA
        if not (right - left >= width and bottom - top >= height):
            raise ValueError(
                f"a Panel's area is a left, top, right and bottom within {theme.PAGE}, of at least "
                f"{width} by {height}, not {self.area}"
            )
        object.__setattr__(self, "items", tuple(self.items))
        for item in self.items:
            if not isinstance(item, Item):
                raise TypeError(f"a Panel holds Items, not {item!r:.40}")
