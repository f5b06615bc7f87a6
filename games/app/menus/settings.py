"""The settings menu and the key bindings. Each change is saved at once."""

from collections.abc import Sequence
from functools import partial

from ecs import Game
from games.app.menus.options import keep_level, level_item
from games.app.presenter import view_of
from render import Action
from render.input.layout import key_label
from render.input.pad import moves
from render.menus.menu import CANCEL, Item, Menu
from render.overlays import TOOLS
from render.window import Window

KEPT_KEYS = {
    **dict.fromkeys(("ENTER", "RETURN", "NUM_ENTER"), "opens the chat"),
    **dict.fromkeys(TOOLS, "shows an overlay"),
    **dict.fromkeys(("F5", "F6", "F7"), "freezes and steps a match"),
    "TAB": "adds a second player",
    "ESCAPE": "opens the menu",
}
"""The keys that a match has its own use for."""


class SettingsMenu(Menu):
    heading = "Settings"
    top, width, row_height = 170, 600, 54.0

    def __init__(self, window: Window, games: Sequence[Game]) -> None:
        super().__init__(window)
        self._games = games
        self._has_music = window.speaker._music is not None
        self.row_height = min(self.row_height, 500 / len(self.items()))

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
            *[volume("Music", "music_volume")] * self._has_music,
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
    top, width, row_height = 160, 640, 48

    def __init__(self, window: Window, game: Game) -> None:
        super().__init__(window)
        self.heading = f"Keys for {game.name.capitalize()}"
        self._game = game.name
        view = view_of(game)
        self._actions = (*moves(view.directions), *view.actions)
        self._asking: Action | None = None
        self._outcome = ""

    def _keys(self, action: Action) -> Sequence[str]:
        bindings = self.window.preferences.values.bindings.get(self._game, {})
        return bindings.get(action.name, action.keys)

    def items(self) -> list[Item]:
        def row(action: Action) -> Item:
            keys = ", ".join(map(key_label, self._keys(action))) or "unbound"
            shown = "press a key or button" if action is self._asking else keys
            return Item(action.label, partial(setattr, self, "_asking", action), shown)

        return [*map(row, self._actions), Item("Reset", self._reset), Item("Back", self.window.pop)]

    def note(self) -> str:
        if self._asking:
            return f"{self._outcome} Esc keeps it as it is.".strip()
        return self._outcome or " ".join(self._clashes()) or self.window.preferences.problem

    def _clashes(self) -> list[str]:
        """Describe the keys with two uses, which a game or an edited file can still give."""
        uses, clashes = dict(KEPT_KEYS), []
        for action in self._actions:
            for key in self._keys(action):
                if key in uses:
                    clashes.append(f"{key_label(key)} is for {action.label}, and also {uses[key]}.")
                uses[key] = f"for {action.label}"
        return clashes

    def on_pointer(self) -> None:
        if not self._asking:
            super().on_pointer()

    def on_key(self, name: str) -> None:
        self._outcome = ""
        if not self._asking:
            super().on_key(name)
        elif name in CANCEL:
            self._asking = None
        elif name in KEPT_KEYS:
            self._outcome = f"{key_label(name)} {KEPT_KEYS[name]}, so choose another key."
        elif self.window.devices.latest is self.window.devices.keyboard and name != "ERASE":
            self._bind(self._asking, name)
            self._asking = None

    def _bind(self, action: Action, key: str) -> None:
        """Bind a key to an action. If that leaves another action with no key, the two swap."""
        old = [each for each in self._keys(action) if each != key]
        bindings = self.window.preferences.values.bindings.setdefault(self._game, {})
        for other in self._actions:
            if other is not action and key in self._keys(other):
                bindings[other.name] = [each for each in self._keys(other) if each != key] or old
                now = ", ".join(map(key_label, bindings[other.name])) or "no key"
                self._outcome = f"{key_label(key)} was for {other.label}, which now has {now}."
        bindings[action.name] = [key]
        self.window.preferences.save()

    def _reset(self) -> None:
        self.window.preferences.values.bindings.pop(self._game, None)
        self.window.preferences.save()
