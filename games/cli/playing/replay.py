"""`backcourt replay`: watch or check a recording."""

from pathlib import Path

from ecs import Game
from games.catalog import find_game, installed
from games.cli.arguments import Flag
from games.cli.playing.display import open_window
from games.cli.terminal import print_json, progress
from games.duration import format_duration
from games.errors import UsageError
from net.replay import Replay


def replay(
    file: Path, /, *, game: str | None = None, verify: Flag = False, json: Flag = False
) -> None:
    """Watch or check a recording.

    Args:
        file: The replay.
        game: The game's Python file, for one that is not installed.
        verify: Play the inputs again without a window, and compare the checksums.
        json: With --verify, print one JSON object.
    """
    if json and not verify:
        raise UsageError("--json goes with --verify")
    recording = Replay(file)
    # A name out of a file may pick among installed games, and never names code to run.
    if game is None and recording.game not in installed():
        raise UsageError(
            f"{file} is a replay of {recording.game!r}, which is not installed; "
            "name its Python file with --game"
        )
    chosen = find_game(game or recording.game)
    if verify:
        _verify(recording, chosen, json)
    else:
        _watch(recording, chosen)


def _verify(recording: Replay, game: Game, json: bool) -> None:
    with progress(f"Checking {recording.path.name}", recording.ticks) as show:
        verdict = recording.verify(game, show)
    checksum = f"{recording.checksum:016x}"
    if json:
        facts = {"ticks": recording.ticks, "score": recording.score, "checksum": checksum}
        print_json(facts | {"cut_short": recording.cut_short} | verdict._asdict())
    if not verdict.verified:
        raise UsageError(f"{recording.path}: {verdict.reason}")
    if not json:
        length = format_duration(recording.ticks / recording.tick_rate)
        score = "-".join(map(str, recording.score))
        ending = ", where it was cut short" if recording.cut_short else ""
        print(f"Verified {length} of {game.name} to {score}{ending}. Checksum: {checksum}")


def _watch(recording: Replay, game: Game) -> None:
    if game.view is None:
        raise UsageError(f"{game.name} has no view to watch in; try --verify")
    playback = recording.watch(game)
    with open_window() as window:
        from games.app.replays.playback import PlaybackScreen

        screen = PlaybackScreen(window, game, recording, playback)
        window.push(screen)
    if screen.problem:
        raise UsageError(screen.problem)
