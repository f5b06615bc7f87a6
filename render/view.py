"""What a game supplies in order to be played in a window."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array, EcsError, Event, Input, Order, World
from render import theme
from render.audio.cues import Cue
from render.audio.sound import AnySound
from render.audio.speaker import Speaker
from render.drawing.canvas import Bounds, Canvas
from render.drawing.color import Color
from render.drawing.image import Image
from render.drawing.interpolation import AnyPose
from render.input.pad import Action, Pad
from render.menus.items import Panel


@dataclass(frozen=True)
class Frame:
    """All that one frame is drawn from. The world holds one match."""

    world: World
    pose: Array
    """What `View.pose` returns, interpolated between the last two ticks."""
    seconds: float
    """The time since the last frame, or 0 in a pause."""
    names: Sequence[str]
    """The players' names, by seat."""
    pads: dict[int, Pad]
    """The seats that are played on this machine, with what each is pressing."""
    hud: bool = True
    """False when the match is only a background for a menu."""
    keys: Array | None = None
    """The key of each row of `pose`, if the view gave any."""
    labels: Sequence[Bounds] = ()
    """The rectangles, in pixels, where the engine writes its own labels over this frame."""

    def pose_of(self, keys: ArrayLike) -> Array:
        """Return the row of `pose` for a key, or a row for each of many."""
        if self.keys is None:
            raise EcsError("pose_of() needs the view's pose() to return a Pose, or a list of them")
        order = np.argsort(self.keys)
        places = np.searchsorted(self.keys, np.asarray(keys), sorter=order)
        if np.any(missing := np.append(self.keys[order], np.nan)[places] != keys):
            raise EcsError(f"the view's pose() gave no key {np.extract(missing, keys)[0]}")
        rows: Array = self.pose[order[places]]
        return rows

    def covered(self, canvas: Canvas) -> list[Bounds]:
        """Return the rectangles that the engine's labels cover, in the canvas's present units."""
        return [
            Bounds(*canvas.locate(left, top), *canvas.locate(right, bottom))
            for left, top, right, bottom in self.labels
        ]

    def uncovered(self, canvas: Canvas) -> Bounds:
        """Return the band of the window between the engine's top labels and its bottom labels."""
        left, top, right, bottom = canvas.bounds
        middle, labels = (top + bottom) / 2, self.covered(canvas)
        top = max([top, *(each.bottom for each in labels if each.bottom < middle)])
        bottom = min([bottom, *(each.top for each in labels if each.bottom >= middle)])
        return Bounds(left, top, right, bottom)


class Summary(NamedTuple):
    """The result of a match, as a headline and a table whose rows each have a colour."""

    headline: str
    columns: Sequence[str] = ()
    rows: Sequence[tuple[Color, Sequence[str]]] = ()


class Highlight(NamedTuple):
    """A mark on a replay's bar: above the bar, or below it for a `minor` one."""

    label: str
    color: Color
    minor: bool = False


@dataclass(frozen=True)
class Setup:
    """What one person has chosen for the next match, and the calls that change it."""

    settings: Any
    """The match's settings, as the game's own component."""
    change: Callable[..., None]
    """Changes settings, which are given by keyword. It does nothing unless the person `hosts`."""
    hosts: bool
    """Whether this person chooses the settings, for everyone."""
    order: Any
    """The order that this person will bring to their seat, or None."""
    bring: Callable[[Order], None]
    seat: int | None
    """The person's seat; or None online, before they have one."""


class View:
    """Subclass this, and return one from `Game.view`. It only ever reads the world."""

    title = ""
    tagline = ""
    icon: Image | None = None
    """An image whose first frame is the icon of the game's own application."""
    directions: Sequence[str] = ("up", "left", "down", "right")
    """The directions in which a player can move."""
    actions: Sequence[Action] = ()
    """What a player can press besides the `directions`."""
    leap = math.inf
    """A row of the pose that moves further than this in one tick teleports, with no blending."""
    draws_cursor = False
    own_settings: Sequence[str] = ()
    """The settings that `before_match` chooses, which the engine's menus then leave out."""
    highlights: Mapping[type[Event], Callable[[Any], Highlight]] = {}
    """The events that a replay's bar marks, each with a function from one event to its mark."""
    _first_shown = Bounds(*theme.PAGE)
    """The first rectangle that the latest `draw` gave to `canvas.show`: the game's units."""

    def controls(self, world: World, seat: int, pad: Pad) -> Input:
        """Return a seat's input for this frame. No frame's press is lost between two ticks."""
        raise EcsError(f"{type(self).__name__} has no controls(); define it, or play with --watch")

    def send(self, seat: int, order: Order) -> None:
        """Send an order for a seat that is played on this machine. Call it at any time."""
        vars(self).setdefault("_outbox", []).append((seat, order))

    def brings(self, seat: int) -> Order | None:
        """Return the order that a person brings to each match, unless they have chosen another."""
        return None

    def order_label(self, order: Any) -> str:
        """Name an order that a person brings, for everyone in a waiting room to see."""
        return ""

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        raise EcsError(f"{type(self).__name__} has no draw(); define it")

    def before_match(self, setup: Setup) -> Panel | None:
        """Return the game's own screen for one person before a match. It is asked every frame."""
        return None

    def panel(self, world: World, seat: int) -> Panel | None:
        """Return what a seat that is played here has beside the match. It is asked every frame."""
        return None

    def on_result(self, world: World, seats: Sequence[int]) -> None:
        """Take note of a finished match, once, as to save progress. `seats` were played here."""

    def pose(self, world: World) -> AnyPose:
        """Return what moves, to be interpolated for each frame.

        Return an array in shape (things, coordinates). If things come and go, or turn, return a
        `Pose` or a list of them.
        """
        return np.zeros((0, 1))

    def project(self, canvas: Canvas, xyz: Array) -> tuple[Array, Array]:
        """Return the x and y on the canvas of points in the world, for the overlays.

        Call `canvas.show` first, as `draw` does. By default, the world is flat.
        """
        canvas.show(*self._first_shown)
        return xyz[..., 0], xyz[..., 1]

    def cues(self, world: World) -> list[Cue]:
        """Return the cues for the last tick's events. Online, a rollback may repeat a tick."""
        return []

    def react(self, cue: Cue, speaker: Speaker) -> None:
        """Start a cue's sound and effect. This is called once for each cue."""

    def soundtrack(self, world: World) -> AnySound | None:
        """Return the music that should be playing. It loops, and a change is crossfaded."""
        return None

    def ambience(self, world: World) -> Mapping[AnySound, float]:
        """Return the loops that should be heard now, such as a crowd's, each with its loudness."""
        return {}

    def sides(self, world: World) -> Sequence[Sequence[int]] | None:
        """Return the seats that play for each side. With None, they are shared out in order."""
        return None

    def figures(self, world: World, seat: int) -> Mapping[str, int]:
        """Return what a seat has done in a finished match, for the records to add up by name."""
        return {}

    def summary(self, world: World, names: Sequence[str]) -> Summary | None:
        """Describe a finished match. With None, the winner and the score are shown."""
        return None

    def holds_result(self) -> bool:
        """Tell whether the view is still showing the end of the match, so the result must wait."""
        return False

    def seat_label(self, seat: int) -> str:
        return f"Seat {seat + 1}"

    def rematch_seat(self, world: World, seat: int) -> int:
        """Return the seat in a new match that keeps a person where they ended this one."""
        return seat
