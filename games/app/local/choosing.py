"""The people at one machine go through a game's own screen before a match, one after another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ecs import Component, Order
from games.app.menus.setup import SetupMenu, panel_before
from render import Item, Panel, Setup, View
from render.window import Window


@dataclass
class Choosing:
    """The choices so far. They apply only if the last of the `seats` goes on."""

    window: Window
    view: Callable[[], View]
    """Returns the view as it is now, since a game file may be reloaded."""
    settings: Component
    brought: dict[int, Order]
    seats: Sequence[int]
    host: int

    def panel(self, seat: int) -> Panel | None:
        def change(**values: Any) -> None:
            if seat == self.host:
                self.settings = type(self.settings)(**vars(self.settings) | values)

        order, bring = self.brought.get(seat), partial(self.brought.__setitem__, seat)
        setup = Setup(self.settings, change, seat == self.host, order, bring, seat)
        return panel_before(self.view(), setup)

    def ask(self, start: Callable[[], object], back: Callable[[], object] = lambda: None) -> None:
        """Show each person's screen. Then call `start`; or `back`, if the first person leaves."""
        window, seats = self.window, [seat for seat in self.seats if self.panel(seat)]

        def show(place: int) -> None:
            if not 0 <= place < len(seats):
                (back if place < 0 else start)()
                return

            def go(way: int) -> None:
                window.pop()
                show(place + way)

            seat, onward = seats[place], "Next player" if place + 1 < len(seats) else "Start"
            rows = [Item(onward, partial(go, 1)), Item("Back", partial(go, -1))]
            whose = "" if self.seats == [self.host] else self.view().seat_label(seat)
            window.push(SetupMenu(window, partial(self.panel, seat), rows, whose))

        show(0)
