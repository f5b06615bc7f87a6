"""A match on screen: its view, its players' devices and the overlays that every game has."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ecs import EcsError, Game, Input, Order, World
from ecs.internal import checked_order
from games.app import labels
from games.app.labels import PAUSE_BUTTON
from render import Canvas, Frame, Pad, Summary, View, fade, theme
from render.audio.speaker import OnScreen
from render.drawing.canvas import Bounds
from render.drawing.interpolation import PoseInterpolator
from render.input.devices import ArrowKeys, Device, Gamepad, Keyboard
from render.input.pad import moves
from render.input.touch import TouchControls
from render.overlays import Overlays
from render.window import Window

Players = dict[int, Device | None]
"""The device of each seat that is played on this machine. None is the device last used."""


def view_of(game: Game) -> View:
    view = game.view and game.view()
    if not isinstance(view, View):
        raise EcsError(f"{game.name}'s view must return a render.View, not {view!r}")
    return view


class MatchPresenter:
    """Joins a game's view to the window, for a local match, an online one or a replay."""

    def __init__(self, window: Window, game: Game, world: World, players: Players) -> None:
        self.window, self.game, self.players = window, game, players
        self.view = view_of(game)
        self.poses = PoseInterpolator(self.view.pose(world), self.view.leap)
        self.actions = (*moves(self.view.directions), *self.view.actions)
        self._touch = TouchControls(self.actions)
        self._pads: dict[int, Pad] = {}
        self.overlays = Overlays(world, self.view)
        self.more_labels: Sequence[Callable[[Bounds], Bounds]] = ()
        """Functions that give the areas of the page where the owning screen writes its labels."""
        self._locate: Callable[[float, float], tuple[float, float]] | None = None
        """Converts pixels to the game's units, as the last frame laid them out."""

    @property
    def touch(self) -> bool:
        return self.window.preferences.values.touch_controls and bool(self.players)

    @property
    def hides_cursor(self) -> bool:
        return self.view.draws_cursor and any(pad.pointer for pad in self._pads.values())

    def controls(self, world: World, seconds: float, *, resting: bool = False) -> dict[int, Input]:
        """Return this frame's input for each local seat. While `resting`, nothing is pressed."""
        self._pads = {
            seat: Pad(seconds=seconds) if resting else self._read(self._device(seat), seconds)
            for seat in self.players
        }
        for seat, pad in self._pads.items():
            if pad.pointer and self._locate:
                self._pads[seat] = replace(pad, cursor=self._locate(*pad.pointer))
        pressed = {seat: self.view.controls(world, seat, pad) for seat, pad in self._pads.items()}
        for each in pressed.values():
            if type(each) is not self.game.input:
                kind = self.game.input.__name__
                raise EcsError(f"a view's controls() must return {kind}, not {each!r:.60}")
        return pressed

    def take_orders(self) -> list[tuple[int, Order]]:
        """Return each seat and order that the view has sent since the last call."""
        sent = vars(self.view).pop("_outbox", ())
        for seat, _ in sent:
            if seat not in self.players:
                raise EcsError(f"a view sends only for a seat on this machine, not {seat!r:.40}")
        return [(seat, checked_order(self.game.orders, order)) for seat, order in sent]

    def draw(
        self,
        canvas: Canvas,
        world: World,
        fraction: float,
        seconds: float,
        names: Sequence[str],
        *,
        hud: bool = True,
        more_prompts: Sequence[tuple[str, str]] = (),
    ) -> None:
        pose = self.poses.at(fraction, seconds)
        pads = {seat: self._pads.get(seat, Pad()) for seat in self.players}
        covered = self._labels(canvas.pixels) if hud else ()
        self._draw_view(
            canvas, Frame(world, pose, seconds, names, pads, hud, self.poses.keys, covered)
        )
        self.window.on_screen = OnScreen(self, self.view.soundtrack(world), behind_menu=not hud)
        if not hud:
            return
        self.overlays.draw(canvas, seconds)
        left, top, right, bottom = canvas.bounds
        rate = f"{self.window.frame_rate:.0f} fps"
        canvas.text(rate, right - 14, top + 18, 13, theme.MUTED, align="right", bold=False)
        if self.touch:
            self._touch.draw(canvas)
            x, y = left + 14 + PAUSE_BUTTON, top + 14 + PAUSE_BUTTON
            canvas.disc(x, y, PAUSE_BUTTON, fade(theme.INK, 0.6))
            for side in (-6, 6):
                canvas.box(x + side, y, 6, 22, theme.WHITE, corner=2)
        elif self.window.preferences.values.hints:
            *upper, last = self._prompts()
            for place, row in enumerate(reversed([*upper, [*last, *more_prompts]])):
                theme.prompts(canvas, row, bottom - 22 - place * labels.PROMPT_ROW)

    def _draw_view(self, canvas: Canvas, frame: Frame) -> None:
        """Draw the view, and learn the game's units from the first rectangle that it shows."""
        before = len(canvas._shown)
        self.view.draw(canvas, frame)
        first = canvas._shown[min(before, len(canvas._shown) - 1)]
        vars(self.view)["_first_shown"] = first  # A view may be a frozen dataclass.
        (left, top, _, _), scale = first.widened_to(canvas.pixels)
        self._locate = lambda x, y: (left + x / scale, top + y / scale)

    def _labels(self, pixels: tuple[int, int]) -> list[Bounds]:
        """Return the areas that the engine's labels cover, in pixels."""
        page, scale = Bounds(*theme.PAGE).widened_to(pixels)
        covered = [place(page) for place in (labels.frame_rate, *self.more_labels)]
        if self.touch:
            covered += [labels.pause_button(page), *self._touch.covers(page)]
        elif self.window.preferences.values.hints:
            covered.append(labels.prompts(page, rows=max(len(self._hinted()), 1)))
        origin = (page.left, page.top) * 2
        return [
            Bounds(*((a - b) * scale for a, b in zip(each, origin, strict=True)))
            for each in covered
        ]

    def on_key(self, key: str) -> None:
        self.overlays.on_key(key, self.window.devices.keyboard)

    def wants_menu(self, key: str) -> bool:
        """Tell whether a key is Esc, or a touch on the pause button."""
        pointer, canvas = self.window.devices.keyboard.pointer, self.window.canvas
        if key == "MOUSE_LEFT" and self.touch and pointer:
            canvas.show(*theme.PAGE)
            return max(pointer) / canvas.scale < 28 + 2 * PAUSE_BUTTON
        return key == "ESCAPE"

    def summary(self, world: World, names: Sequence[str]) -> Summary:
        results = self.game.results(world)
        score = "-".join(map(str, results.score[0]))
        winner = f"Side {results.winner[0]} wins" if results.winner[0] else "Game over"
        return self.view.summary(world, names) or Summary(f"{winner}, {score}")

    def _device(self, seat: int) -> Device:
        return self.players[seat] or self.window.devices.latest

    def _bindings(self) -> dict[str, list[str]]:
        return self.window.preferences.values.bindings.get(self.game.name, {})

    def _read(self, device: Device, seconds: float) -> Pad:
        bindings = self._bindings()
        if not (self.touch and isinstance(device, Keyboard)):
            return device.pad(self.actions, bindings, seconds)
        keys_only = {
            action.name: [k for k in bindings.get(action.name, action.keys) if k != "MOUSE_LEFT"]
            for action in self.actions
        }
        return self._touch.apply(device.pad(self.actions, keys_only, seconds), device)

    def keys(self, seat: int) -> dict[str, str]:
        """Name what the person at a seat presses for each action."""
        device, bindings = self._device(seat), self._bindings()
        return {action.name: device.prompt(action, bindings) for action in self.actions}

    def _hinted(self) -> list[int]:
        """Return the seats that get a row of hints: the first, and one at the arrow keys."""
        arrows = [seat for seat, each in self.players.items() if isinstance(each, ArrowKeys)]
        return [*[seat for seat in sorted(self.players) if seat not in arrows][:1], *arrows]

    def _prompts(self) -> list[list[tuple[str, str]]]:
        rows, menu = [], "Esc"
        for seat in self._hinted():
            keys = self.keys(seat)
            move = " ".join(keys[action.name] for action in moves(self.view.directions))
            if isinstance(self._device(seat), Gamepad):
                move, menu = "Left stick", "Start"
            rows.append([(move, "Move"), *((keys[a.name], a.label) for a in self.view.actions)])
        return [*rows[:-1], [*(rows[-1] if rows else []), (menu, "Menu")]]
