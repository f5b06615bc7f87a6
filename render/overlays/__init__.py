"""Tools for seeing what the engine does, on function keys over any game.

An *overlay* is drawn on top of a view and only reads the world: the timing graph (F1), collider
outlines (F2) and the entity inspector (F3).
"""

from ecs import World
from render import theme
from render.drawing.canvas import Canvas
from render.input.devices import Keyboard
from render.overlays.colliders import ColliderOverlay
from render.overlays.inspector import Inspector
from render.overlays.timing import TimingGraph
from render.view import View

Tool = TimingGraph | ColliderOverlay | Inspector
TOOLS: dict[str, type[Tool]] = {"F1": TimingGraph, "F2": ColliderOverlay, "F3": Inspector}


class Overlays:
    """The overlays of one match. Each is made when it is shown, so a hidden one costs nothing."""

    def __init__(self, world: World, view: View) -> None:
        self._world, self._view = world, view
        self.shown: dict[str, Tool] = {}

    def take_over(self, old: "Overlays") -> None:
        """Close the overlays of an earlier world or view, and show each of them for this one."""
        keys = [*old.shown]
        old.close()
        self.shown = {key: TOOLS[key](self._world, self._view) for key in keys}

    def on_key(self, name: str, keyboard: Keyboard) -> None:
        inspector = self.shown.get("F3")
        if name in self.shown:
            self.shown.pop(name).close()
        elif name in TOOLS:
            self.shown[name] = TOOLS[name](self._world, self._view)
        elif name == "MOUSE_LEFT" and isinstance(inspector, Inspector):
            inspector.click = keyboard.pointer
            keyboard.just_pressed.discard(name)  # The game must not see this click too.

    def draw(self, canvas: Canvas, seconds: float) -> None:
        for key in ("F2", "F1", "F3"):
            if key in self.shown:
                self.shown[key].draw(canvas, seconds)
        canvas.show(*theme.PAGE)

    def close(self) -> None:
        while self.shown:
            self.shown.popitem()[1].close()
