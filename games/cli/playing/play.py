"""`backcourt` and `backcourt play`: the commands that open a window for local play."""

import secrets
from functools import partial
from pathlib import Path

from games.catalog import find_game, is_file, working_games
from games.cli.arguments import Count, Flag, Level, Lineup, Seed, Settings, settings_of
from games.cli.playing.display import open_window
from games.errors import UsageError
from games.policies.lineup import with_bots


def menu() -> None:
    games = [game for game in working_games() if game.view]
    if not games:
        raise UsageError("there is no game with a view to play in")
    with open_window() as window:
        from games.app.title import TitleScreen

        window.push(TitleScreen(window, games))


def play(
    game: str,
    /,
    *,
    watch: Flag = False,
    settings: Settings = (),
    level: Level | None = None,
    bots: Lineup = (),
    seed: Seed | None = None,
    ticks: Count | None = None,
    screenshot: Path | None = None,
    record: Path | None = None,
) -> None:
    """Play a game against bots.

    Args:
        game: An installed game's name, or a Python file, which is reloaded when it is saved.
        watch: Seat bots everywhere.
        settings: NAME=VALUE, for each of the game's settings to change. By default, the menu's.
        level: How well the bots play. By default, as the menu has it.
        bots: [SIDE=]FILE.py, your own bots for one side or for all; or a level. May be repeated.
        seed: The match's seed. By default, a random one.
        ticks: Quit after this many ticks.
        screenshot: With --ticks, save the last frame to this PNG file.
        record: A folder to get a replay of each match, in place of the menu's recent ones.
    """
    chosen = with_bots(find_game(game), bots)
    if chosen.view is None:
        raise UsageError(f"{chosen.name} has no view to play in; try `backcourt sim {game}`")
    if screenshot and not ticks:
        raise UsageError("--screenshot needs --ticks, to say when to take it")
    if screenshot and not screenshot.parent.is_dir():
        raise UsageError(f"cannot save {screenshot}: there is no folder {screenshot.parent}")
    changed = settings_of(chosen, settings) if settings else None
    if record:
        record.mkdir(parents=True, exist_ok=True)
    with open_window() as window:
        from games.app.modes import match_screen
        from games.app.reloading.match import ReloadingMatch

        # With --ticks nobody is there to mend an error, so it must end the command.
        reloading = partial(ReloadingMatch, game, bots=bots)
        kind = reloading if is_file(game) and not ticks else match_screen(chosen)
        match = kind(
            window,
            chosen,
            {} if watch else {0: None},
            secrets.randbits(63) if seed is None else seed,
            record,
            settings=changed,
            level=level,
        )
        if ticks:
            match.quit_after(ticks, screenshot)
        match.open()
