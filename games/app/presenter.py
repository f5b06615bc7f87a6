"""A match on screen: its view, its players' devices and the overlays that every game has."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ecs import EcsError, Game, Input, Order, World
from ecs.internal import ORDERS_WAITING, checked_order, fields_of
from games.app import labels
from games.app.labels import PAUSE_BUTTON
from games.app.panels import MatchPanel
from render import Canvas, Frame, Pad, Panel, Summary, View, fade, theme
from render.audio.speaker import OnScreen
from render.drawing.canvas import Bounds
from render.drawing.interpolation import PoseInterpolator
from render.input.bindings import Bindings, resolve
from render.input.devices import ArrowKeys, Device, Gamepad, Keyboard
from render.input.pad import moves
from render.input.touch import TouchControls
from render.overlays import Overlays
from render.window import Screen, Window

Players = dict[int, Device | None]
"""The device of each seat that is played on this machine. None is the device last used."""
WARNING_SECONDS = 3.0


def view_of(game: Game) -> View:
    view = game.view and game.view()
    if not isinstance(view, View):
        raise EcsError(f"{game.name}'s view must return a render.View, not {view!r}")
    if not set(view.own_settings) <= fields_of(game.settings).keys():
        raise EcsError(f"own_settings must list fields of the settings: {view.own_settings!r:.60}")
    return view


def shareable(game: Game, view: View) -> bool:
    """Tell whether two people can share the keyboard: each action needs a key for both."""
    return game.seats > 1 and all(action.shared for action in view.actions)


def sides_of(game: Game, view: View, world: World) -> Sequence[Sequence[int]]:
    """Return the seats that play for each side, in the order of the score."""
    count = len(game.results(world).score[0])
    shared_out = [
        [s for s in range(game.seats) if s * count // game.seats == n] for n in range(count)
    ]
    return view.sides(world) or shared_out


class MatchPresenter:
    """Joins a game's view to the window, for a local match, an online one or a replay."""

    def __init__(self, window: Window, game: Game, world: World, players: Players) -> None:
        self.window, self.game, self.players = window, game, players
        self.view = view_of(game)
        self.poses = PoseInterpolator(self.view.pose(world), self.view.leap)
        self.actions = (*moves(self.view.directions), *self.view.actions)
        self._touch = TouchControls(lambda: self.view.actions, has_stick=bool(self.view.directions))
        self._pads: dict[int, Pad] = {}
        self._seats_had = {*players}
        """Every seat that has been played on this machine, whether or not it still is."""
        self._warn_for = 0.0
        """Seconds for which to go on saying that orders were dropped."""
        self.panels: dict[int, MatchPanel] = {}
        self.overlays = Overlays(world, self.view)
        self.more_labels: Sequence[Callable[[Bounds], Bounds]] = ()
        """Functions that give the areas of the page where the owning screen writes its labels."""
        self._locate: Callable[[float, float], tuple[float, float]] | None = None
        """Converts pixels to the game's units, as the last frame laid them out."""

    def cut_to(self, world: World) -> None:
        """Start afresh at another time in the match: no camera, effect or motion carries over."""
        overlays, self.view = self.overlays, view_of(self.game)
        self.poses = PoseInterpolator(self.view.pose(world), self.view.leap)
        self.overlays = Overlays(world, self.view)
        self.overlays.take_over(overlays)

    @property
    def touch(self) -> bool:
        return self.window.preferences.values.touch_controls and bool(self.players)

    @property
    def hides_cursor(self) -> bool:
        return self.view.draws_cursor and any(pad.pointer for pad in self._pads.values())

    def controls(self, world: World, seconds: float, *, resting: bool = False) -> dict[int, Input]:
        """Return this frame's input for each local seat. While `resting`, nothing is pressed."""
        self._ask_for_panels(world)
        self._pads = {
            seat: Pad(seconds=seconds) if resting else self._pad(seat, seconds)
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

    def take_orders(self, waiting: Callable[[int], int]) -> list[tuple[int, Order]]:
        """Return each seat and order that the view has sent since the last call.

        `waiting` counts a seat's unplayed orders. A player can fill the queue by scribbling with
        the mouse, so an order past the limit is no error: it is dropped, and the player is told.
        A seat can be lost in any frame, so an order for a lost seat is dropped too.
        """
        sent = vars(self.view).pop("_outbox", ())
        self._seats_had.update(self.players)
        for seat, _ in sent:
            if seat not in self._seats_had:
                raise EcsError(f"a view sends only for a seat on this machine, not {seat!r:.40}")
        sent = [(seat, order) for seat, order in sent if seat in self.players]
        room = {seat: ORDERS_WAITING - waiting(seat) for seat in dict(sent)}
        taken = []
        for seat, order in sent:
            if room[seat]:
                room[seat] -= 1
                taken.append((seat, checked_order(self.game.orders, order)))
            else:
                self._warn_for = WARNING_SECONDS
        return taken

    def _ask_for_panels(self, world: World) -> None:
        before, self.panels = self.panels, {}
        for seat in self.players:
            if (panel := self.view.panel(world, seat)) is None:
                continue
            if not isinstance(panel, Panel):
                raise EcsError(f"a view's panel() must return a Panel or None, not {panel!r:.60}")
            if panel.action and all(each.name != panel.action for each in self.view.actions):
                raise EcsError(f"a Panel's action, {panel.action!r}, is not among the view's")
            self.panels[seat] = before.get(seat) or MatchPanel(self.window, panel)
            self.panels[seat].show(panel)

    def _pad(self, seat: int, seconds: float) -> Pad:
        """Read a seat's device, less what the panels take."""
        pad = self._read(self.device(seat), seconds)
        if seat in self.panels:
            pad = self.panels[seat].filtered(pad)
        # A click or a drag that began on the field stays the game's, even over a panel.
        mouse = self.window.devices.keyboard
        dragging = any(key.startswith("MOUSE_") for key in mouse.down | mouse.just_pressed)
        if any(e.pressed or (e.under_pointer and not dragging) for e in self.panels.values()):
            return replace(pad, pointer=None, drag=(0, 0), wheel=0)
        return pad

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
        music, ambience = self.view.soundtrack(world), self.view.ambience(world)
        self.window.on_screen = OnScreen(self, music, not hud, ambience)
        if not hud:
            return
        for panel in self.panels.values():
            panel.lit = panel.focused or panel.under_pointer
            panel.draw(canvas)
        self.overlays.draw(canvas, seconds)
        if self._warn_for > 0:
            self._warn_for -= seconds
            theme.panel(canvas, theme.MIDDLE, 120, 480, 44)
            canvas.text("Too many orders: some were dropped", theme.MIDDLE, 120, 20, theme.BAD)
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

    def on_key(self, key: str) -> bool:
        """Offer a key to the panels, the players and the overlays. Tell whether it is used up."""
        sender, mouse = self.window.devices.latest, key.startswith("MOUSE_")
        for panel in self.panels.values():
            panel.last_key = ""
        for seat, panel in reversed(self.panels.items()):
            device = self.device(seat)
            if (
                panel.take_click(key)
                if mouse
                else panel.take_key(key, device, self._bindings(device))
            ):
                sender.just_pressed -= {*sender.down} if isinstance(sender, Gamepad) else {key}
                panel.last_key = key
                if mouse:
                    sender.release(key)
                return True
        if isinstance(sender, Keyboard) and not mouse and key != "ESCAPE" and self._is_bound(key):
            return True
        self.overlays.on_key(key, self.window.devices.keyboard)
        return False

    def _is_bound(self, key: str) -> bool:
        devices = (each for each in map(self.device, self.players) if not isinstance(each, Gamepad))
        return any(key in keys for device in devices for keys in self._bindings(device).values())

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

    def device(self, seat: int) -> Device:
        return self.players[seat] or self.window.devices.latest

    def _bindings(self, device: Device) -> Bindings:
        stored = self.window.preferences.values.bindings
        bound = resolve(self.actions, stored, self.game.name, shared=bool(device.side))
        return {name: keys for (side, name), keys in bound.items() if side == device.side}

    def _read(self, device: Device, seconds: float) -> Pad:
        bindings = self._bindings(device)
        if not (self.touch and isinstance(device, Keyboard)):
            return device.pad(self.actions, bindings, seconds)
        keys_only = {name: [*{*keys} - {"MOUSE_LEFT"}] for name, keys in bindings.items()}
        pad = self._touch.apply(device.pad(self.actions, keys_only, seconds), device)
        return device.pad(self.actions, bindings, seconds) if self._touch.leaves_pointer else pad

    def keys(self, seat: int) -> dict[str, str]:
        """Name what the person at a seat presses for each action."""
        device = self.device(seat)
        bindings = self._bindings(device)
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
            if isinstance(self.device(seat), Gamepad):
                move, menu = "Left stick", "Start"
            moving = [(move, "Move")] if self.view.directions else []
            rows.append([*moving, *((keys[a.name], a.label) for a in self.view.actions)])
        return [*rows[:-1], [*(rows[-1] if rows else []), (menu, "Menu")]]


class MatchScreen(Screen):
    """A screen in which people play. It passes the pointer on to their panels."""

    opaque = True
    presenter: MatchPresenter

    def on_pointer(self) -> None:
        for panel in self.presenter.panels.values():
            panel.on_pointer()

    def on_release(self) -> None:
        for panel in list(self.presenter.panels.values()):
            panel.on_release()

    def on_repeat(self, name: str) -> None:
        for panel in self.presenter.panels.values():
            if panel.focused and panel.last_key == name:
                panel.on_repeat(name)

    def on_wheel(self, notches: float) -> None:
        for panel in self.presenter.panels.values():
            if panel.under_pointer:
                panel.on_wheel(notches)

    def on_key(self, name: str) -> None:
        if not self.presenter.on_key(name):
            self.on_free_key(name)

    def on_free_key(self, name: str) -> None:
        """A key was pressed that is for no panel, and for none of the players' actions."""
