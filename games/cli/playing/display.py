"""Opens the window for a command. Nothing loads pyglet before `open_window`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from platformdirs import user_config_path

from games.catalog import own_game
from games.errors import NoWindowError

if TYPE_CHECKING:
    from render.window import Window


@contextmanager
def open_window() -> Iterator["Window"]:
    """Open a window, let the `with` block push its screens, and then run the event loop."""
    try:
        from render.preferences import PreferenceFile
        from render.window import NoDisplayError, Window
    except ImportError as error:  # pyglet loads the system's OpenGL as it is imported.
        raise NoWindowError(error) from error
    own = own_game()
    path = user_config_path(own.name, appauthor=False) / "settings.json" if own else None
    try:
        window = Window(PreferenceFile(path), name=own.name if own else "Backcourt")
    except NoDisplayError as error:
        raise NoWindowError(error) from error
    if own:
        from games.app.identity import brand

        brand(window, own)
    yield window
    window.run()
