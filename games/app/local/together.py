"""Choosing seats for people who share one machine."""

import secrets
from collections.abc import Sequence
from functools import partial

from ecs import Game
from games.app.local.match import LocalMatch
from games.app.presenter import shareable, view_of
from render.input.devices import Device, Gamepad
from render.menus.menu import Item, Menu
from render.menus.question import Question
from render.window import Window


class TogetherMenu(Menu):
    """Each device that is plugged in gets the next free seat, and can be moved or left out."""

    heading = "Play together"
    top, width = 230, 720

    def __init__(self, window: Window, game: Game) -> None:
        super().__init__(window)
        self._game, self._view = game, view_of(game)
        self._seats: dict[Device, int | None] = {}
        self._halved = shareable(game, self._view) and not window.devices.gamepads

    def items(self) -> list[Item]:
        plugged = self.window.devices
        keys: Sequence[Device] = plugged.halves if self._halved else [plugged.keyboard]
        devices = [*keys, *plugged.gamepads.values()]
        self._seats = {device: seat for device, seat in self._seats.items() if device in devices}
        for device in devices:
            if device not in self._seats:
                self._seats[device] = None
                self._turn(device, 1)
        rows = [
            Item(
                ("> " if device is self.window.devices.latest else "") + device.label,
                None,
                "Not playing" if seat is None else self._view.seat_label(seat),
                partial(self._turn, device),
            )
            for device, seat in self._seats.items()
        ]
        if shareable(self._game, self._view):
            people = "Two players" if self._halved else "One player"
            rows.append(Item("Keyboard", None, people, self._turn_keyboard))
        return [Item("Start", self._start), *rows, Item("Back", self.window.pop)]

    def note(self) -> str:
        return "Plug in a gamepad for each further player. Bots take the seats that are left."

    def _turn(self, device: Device, way: int) -> None:
        taken = {seat for other, seat in self._seats.items() if other is not device}
        choices = [None, *(seat for seat in range(self._game.seats) if seat not in taken)]
        self._seats[device] = choices[(choices.index(self._seats[device]) + way) % len(choices)]

    def _turn_keyboard(self, _: int) -> None:
        self._halved = not self._halved
        self._seats = {}
        self.selected = len(self.items()) - 2

    def _start(self) -> None:
        players = {seat: device for device, seat in self._seats.items() if seat is not None}
        self.window.pop()
        LocalMatch(self.window, self._game, {**players}, secrets.randbits(63)).open()


class DropInMatch(LocalMatch):
    """A local match in which Tab seats a second player, and unseats them, as play goes on."""

    _first_device: Device | None = None
    """What the first player used in the last frame, before Tab made the keyboard the latest."""

    def update(self, seconds: float) -> None:
        self._first_device = next(map(self.presenter.device, self.presenter.players), None)
        super().update(seconds)

    def on_free_key(self, name: str) -> None:
        if name != "TAB" or not self._can_share():
            super().on_free_key(name)
            return
        (first, *others), devices = self.presenter.players, self.window.devices
        if others:
            self.reseat({first: None})
            return
        second, by_gamepad = self._seat_beside(first), isinstance(self._first_device, Gamepad)
        left, right = (self._first_device, devices.keyboard) if by_gamepad else devices.halves
        choosing, results = self._choosing([second]), self.game.results(self.world)

        def sit_down() -> None:
            self._adopt(choosing)
            self.reseat({first: left, second: right})

        join = partial(choosing.ask, sit_down)
        # A game whose bots never stand in for people may, as Pong does, start again for a newcomer.
        if self.game.empty_seat == "wait" and results.score.any() and not results.over.any():
            loss = f"The score, {'-'.join(map(str, results.score[0]))}, may start again."
            self.window.push(Question(self.window, "Add a player?", loss, "Sit down", join))
        else:
            join()

    def _seat_beside(self, seat: int) -> int:
        """Return the seat that now pairs with another: 0 with 1, and 2 with 3, as at the start."""
        place = partial(self.presenter.view.rematch_seat, self.world)
        free = (other for other in range(self.game.seats) if other != seat)
        return min(free, key=lambda other: place(other) ^ place(seat))

    def _more_prompts(self) -> list[tuple[str, str]]:
        if not self._can_share():
            return []
        return [("Tab", "Add a player" if len(self.presenter.players) == 1 else "Play alone")]

    def _can_share(self) -> bool:
        return bool(self.presenter.players) and shareable(self.game, self.presenter.view)
