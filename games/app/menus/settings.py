"""The settings menu and the key bindings. Each change is saved at once."""

from collections.abc import Sequence
from functools import partial

from ecs import Game
from games.app.menus.options import keep_level, level_item
from games.app.presenter import shareable, view_of
from render.input.bindings import HALVES, Slot, resolve
from render.input.layout import key_label
from render.input.pad import moves
from render.menus.keys import CANCEL, ENTER
from render.menus.menu import Item, Menu
from render.overlays import TOOLS
from render.window import Window

KEPT_KEYS = {
    **dict.fromkeys(ENTER, "opens the chat"),
    **dict.fromkeys(TOOLS, "shows an overlay"),
    **dict.fromkeys(("F5", "F6", "F7"), "freezes and steps a match"),
    "TAB": "adds a second player",
    "ESCAPE": "opens the menu",
}
"""The keys that a match has its own use for."""
PEOPLE = {"": "", "/left": "Left player: ", "/right": "Right player: "}


class SettingsMenu(Menu):
    heading = "Settings"
    top, width, row_height = 170, 600, 50.0
    bottom, pinned = 660, 1

    def __init__(self, window: Window, games: Sequence[Game]) -> None:
        super().__init__(window)
        self._games = games
        self._heard = window.on_screen

    def items(self) -> list[Item]:
        window, chosen = self.window, self.window.preferences.values

        def switch(label: str, name: str) -> Item:
            on = getattr(chosen, name)
            return Item(label, None, "On" if on else "Off", lambda _: self._set(name, not on))

        def volume(label: str, name: str) -> Item:
            def turn(way: int) -> None:
                self._set(name, min(max(getattr(chosen, name) + 10 * way, 0), 100))

            return Item(label, None, f"{getattr(chosen, name)}%", turn)

        def keys(game: Game) -> Item:
            label = f"Keys for {game.name.capitalize()}"
            return Item(label, lambda: window.push(KeysMenu(window, game)))

        full = chosen.full_screen
        return [
            volume("Volume", "volume"),
            *[volume("Music", "music_volume")] * bool(self._heard.music),
            *[volume("Crowd and ambience", "ambience_volume")] * bool(self._heard.ambience),
            level_item(chosen.bot_level, partial(keep_level, window)),
            switch("Control hints", "hints"),
            switch("On-screen controls", "touch_controls"),
            Item(
                "Full screen",
                None,
                "On" if full else "Off",
                lambda _: window.set_full_screen(not full),
            ),
            *map(keys, self._games),
            Item("Back", window.pop),
        ]

    def note(self) -> str:
        return self.window.preferences.problem

    def _set(self, name: str, value: object) -> None:
        setattr(self.window.preferences.values, name, value)
        self.window.preferences.save()


class KeysMenu(Menu):
    """A game's keys for one person; or if `shared`, for both people at one keyboard."""

    top, width, row_height = 150, 640, 42
    bottom, pinned = 680, 2

    def __init__(self, window: Window, game: Game, *, shared: bool = False) -> None:
        super().__init__(window)
        self.heading = "Two at one keyboard" if shared else f"Keys for {game.name.capitalize()}"
        self._game, self._shared = game, shared
        view = view_of(game)
        self._actions = (*moves(view.directions), *view.actions)
        self._offers_shared = not shared and shareable(game, view)
        self._asking: Slot | None = None
        self._outcome = ""

    def _bound(self) -> dict[Slot, list[str]]:
        stored = self.window.preferences.values.bindings
        return resolve(self._actions, stored, self._game.name, shared=self._shared)

    def _label(self, slot: Slot) -> str:
        return PEOPLE[slot[0]] + next(each.label for each in self._actions if each.name == slot[1])

    def items(self) -> list[Item]:
        window, rows = self.window, []
        for slot, keys in self._bound().items():
            shown = ", ".join(map(key_label, keys)) or "unbound"
            shown = "press a key or button" if slot == self._asking else shown
            rows.append(Item(self._label(slot), partial(setattr, self, "_asking", slot), shown))
        if self._offers_shared:
            both = partial(KeysMenu, window, self._game, shared=True)
            rows.append(Item("Two at one keyboard", lambda: window.push(both())))
        return [*rows, Item("Reset", self._reset), Item("Back", window.pop)]

    def note(self) -> str:
        if self._asking:
            return f"{self._outcome} Esc keeps it as it is.".strip()
        displaced = [
            f"{key_label(key)} is for {self._label(slot)}, so it no longer {KEPT_KEYS[key]}."
            for slot, keys in self._bound().items()
            for key in keys
            if key in KEPT_KEYS and key != "ESCAPE"
        ]
        return self._outcome or " ".join(displaced) or self.window.preferences.problem

    def on_pointer(self) -> None:
        if not self._asking:
            super().on_pointer()

    def on_repeat(self, name: str) -> None:
        if not (self._asking or self._outcome):
            super().on_repeat(name)

    def on_key(self, name: str) -> None:
        self._outcome = ""
        if not self._asking:
            super().on_key(name)
        elif name in CANCEL:
            self._asking = None
        elif name in KEPT_KEYS:
            self._outcome = f"{key_label(name)} {KEPT_KEYS[name]}, so choose another key."
        elif self.window.devices.latest is self.window.devices.keyboard:
            self._bind(self._asking, name)
            self._asking = None

    def _bind(self, slot: Slot, key: str) -> None:
        """Bind a key to an action. If that leaves another action with no key, the two swap."""
        bound, changed = self._bound(), {slot: [key]}
        old = [each for each in bound[slot] if each != key]
        for other, keys in bound.items():
            if other != slot and key in keys:
                changed[other], old = [each for each in keys if each != key] or old, []
                now = ", ".join(map(key_label, changed[other])) or "no key"
                label = self._label(other)
                self._outcome = f"{key_label(key)} was for {label}, which now has {now}."
        # A shared keyboard is stored whole, so that it no longer follows the keys for one.
        for (side, name), keys in (bound | changed if self._shared else changed).items():
            stored = self.window.preferences.values.bindings
            stored.setdefault(self._game.name + side, {})[name] = keys
        self.window.preferences.save()

    def _reset(self) -> None:
        for side in HALVES if self._shared else ("",):
            self.window.preferences.values.bindings.pop(self._game.name + side, None)
        self.window.preferences.save()
