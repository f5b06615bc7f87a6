"""Menu rows for a game's settings and its bots' level, and the local menu that is made of them."""

from collections.abc import Callable, Container
from functools import partial

from ecs import BOT_LEVELS, Component, EcsError, Game
from ecs.internal import Field, fields_of
from games.app.presenter import view_of
from render.menus.menu import Item, Menu
from render.window import Window

FLOAT_STEP = 0.25
"""The step of a fractional setting in the menu, as a share of the setting's default."""


def setting_items(
    settings: Component, change: Callable[[Component], object], only: Container[str] | None = None
) -> list[Item]:
    """Return a menu row for each one-number setting. A change passes `change` all the settings."""

    def turn(field: Field, way: int) -> None:
        value = _turned(field, getattr(settings, field.name).item(), way)
        change(type(settings)(**vars(settings) | {field.name: value}))

    return [
        Item(
            _label(name), None, _shown(field, getattr(settings, name).item()), partial(turn, field)
        )
        for name, field in fields_of(type(settings)).items()
        if not field.shape and (only is None or name in only)
    ]


def level_item(level: str, change: Callable[[str], object]) -> Item:
    return Item.choice("Bot level", {each: each.capitalize() for each in BOT_LEVELS}, level, change)


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _shown(field: Field, value: float) -> str:
    if field.names:
        return _label(field.names[int(value)])
    return ("Off", "On")[value] if isinstance(value, bool) else f"{value:g}"


def _turned(field: Field, value: float, way: int) -> float:
    """Step a setting. Names and switches wrap, and a number stops short of leaving its range."""
    if field.names or isinstance(value, bool):
        return (value + way) % (len(field.names) or 2)
    step = 1 if field.limits else FLOAT_STEP * (abs(field.default.item()) or 1)
    try:
        field.convert(turned := round(value + way * step, 9))
    except EcsError:
        return value
    return turned


def local_settings(window: Window, game: Game) -> Component:
    """Return the settings last chosen on this machine, less any that the game no longer takes."""
    chosen = {}
    for name, value in window.preferences.values.games.get(game.name, {}).items():
        try:
            chosen[name] = getattr(game.settings(**{name: value}), name)
        except EcsError as error:
            window.preferences.pass_over(f"games.{game.name}.{name}", str(error))
    return game.settings(**chosen)


class OptionsMenu(Menu):
    """The settings and the bots' level for matches on this machine. Each change is saved."""

    heading = "Match options"
    width, bottom, pinned = 600, 630, 2

    def __init__(self, window: Window, game: Game) -> None:
        super().__init__(window)
        self._game = game
        self._offered = fields_of(game.settings).keys() - set(view_of(game).own_settings)

    def items(self) -> list[Item]:
        window, game = self.window, self._game
        level = window.preferences.values.bot_level
        return [
            *setting_items(local_settings(window, game), self._keep, self._offered),
            *([level_item(level, partial(keep_level, window))] if game.bots else []),
            Item("Reset", lambda: self._keep(game.settings())),
            Item("Back", window.pop),
        ]

    def note(self) -> str:
        return self.window.preferences.problem

    def _keep(self, settings: Component) -> None:
        usual = vars(self._game.settings())
        self.window.preferences.values.games[self._game.name] = {
            name: value.item()
            for name, value in vars(settings).items()
            if (value != usual[name]).any()
        }
        self.window.preferences.save()


def keep_level(window: Window, level: str) -> None:
    window.preferences.values.bot_level = level  # type: ignore[assignment]
    window.preferences.save()
