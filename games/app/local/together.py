"""Choosing seats for people who share one machine."""

import secrets
from collections.abc import Sequence
from functools import partial

from ecs import Game
from games.app.local.match import LocalMatch
from games.app.presenter import view_of
from render import View
from render.input.devices import Device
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
        self._halved = _shareable(game, self._view) and not window.devices.gamepads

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
        if _shareable(self._game, self._view):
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
        self.window.push(LocalMatch(self.window, self._game, {**players}, secrets.randbits(63)))


class DropInMatch(LocalMatch):
    """A local match in which Tab seats a second player at the arrow keys, and unseats them."""

    def on_key(self, name: str) -> None:
        if name == "TAB" and self._can_share():
            results = self.game.results(self.world)
            if results.score.any() and not results.over.any():
                loss = f"This match ends at {'-'.join(map(str, results.score[0]))}."
                heading, yes = "Change the players?", "Start a new match"
                self.window.push(Question(self.window, heading, loss, yes, self._change_players))
            else:
                self._change_players()
        else:
            super().on_key(name)

    def _change_players(self) -> None:
        alone = len(self.presenter.players) == 1
        self.presenter.players = dict(enumerate(self.window.devices.halves)) if alone else {0: None}
        self.rematch()

    def _more_prompts(self) -> list[tuple[str, str]]:
        if not self._can_share():
            return []
        return [("Tab", "Add a player" if len(self.presenter.players) == 1 else "Play alone")]

    def _can_share(self) -> bool:
        return bool(self.presenter.players) and _shareable(self.game, self.presenter.view)


def _shareable(game: Game, view: View) -> bool:
    """Tell whether two people can share the keyboard: each action needs a key for both."""
    return game.seats > 1 and all(action.shared for action in view.actions)
