"""Choosing seats for people who share one machine."""

import secrets
from functools import partial

from ecs import Game
from games.cli.screens.local import LocalMatch
from games.cli.screens.stage import view_of
from render.devices import Device
from render.menu import Item, Menu
from render.window import Window


class TogetherMenu(Menu):
    """Each device that is plugged in gets the next free seat, and can be moved or left out."""

    heading = "Play together"
    top, width = 230, 720

    def __init__(self, window: Window, game: Game) -> None:
        super().__init__(window)
        self._game, self._view = game, view_of(game)
        self._seats: dict[Device, int | None] = {}

    def items(self) -> list[Item]:
        devices = self.window.devices.all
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
        return [Item("Start", self._start), *rows, Item("Back", self.window.pop)]

    def note(self) -> str:
        return "Plug in a gamepad for each further player. Bots take the seats that are left."

    def _turn(self, device: Device, way: int) -> None:
        taken = {seat for other, seat in self._seats.items() if other is not device}
        choices = [None, *(seat for seat in range(self._game.seats) if seat not in taken)]
        self._seats[device] = choices[(choices.index(self._seats[device]) + way) % len(choices)]

    def _start(self) -> None:
        players = {seat: device for device, seat in self._seats.items() if seat is not None}
        self.window.pop()
        self.window.push(LocalMatch(self.window, self._game, {**players}, secrets.randbits(63)))
