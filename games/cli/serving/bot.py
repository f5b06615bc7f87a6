"""`backcourt bot`: real predicting clients with no window, played by the game's bots."""

import os
import signal
import time
from collections.abc import MutableSequence
from concurrent.futures import FIRST_EXCEPTION, ProcessPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from multiprocessing import get_context
from typing import Any

from rich.table import Table

from ecs import Game
from games.catalog import find_game
from games.cli.arguments import Count, Flag, Lineup
from games.cli.serving.orphans import is_orphan
from games.cli.terminal import console, print_json, progress
from games.errors import UsageError
from games.policies.lineup import with_bots
from net import Address, Client, Impairment, NetError
from net.protocol.text import CODE_LENGTH

MOST_PLAYERS = 256
FEWEST_PROCESSES = 4
POLL_INTERVAL = 0.003
"""Seconds between two polls of a bot's connection."""
CONNECT_INTERVAL = 0.02
"""Seconds between one bot's connection and the next, as a server limits handshakes in progress."""
COLUMNS = ("room", "transport", "confirmed_ticks", "rollbacks", "desyncs", "late_inputs")


@dataclass(frozen=True)
class BotRun:
    address: Address
    game: str
    bots: Lineup
    players: int
    ticks: int | None
    password: str | None
    impairment: Impairment


class SharedProgress:
    """What the processes share: each party's room, each bot's progress, and the signal to stop."""

    def __init__(self, players: int) -> None:
        context = get_context("spawn")
        self._codes: Any = context.Array("c", players * CODE_LENGTH)
        self.ticks: MutableSequence[int] = context.RawArray("q", players)
        self.stop = context.Event()

    def room(self, party: int) -> str:
        return bytes(self._codes[self._place(party)]).strip(b"\0").decode()

    def post(self, party: int, room: str) -> None:
        self._codes[self._place(party)] = room.encode()

    def _place(self, party: int) -> slice:
        return slice(party * CODE_LENGTH, (party + 1) * CODE_LENGTH)


def bot(
    address: str,
    /,
    *,
    game: str = "hoops",
    bots: Lineup = (),
    players: Count = 1,
    ticks: Count | None = None,
    lag: float = 0,
    jitter: float = 0,
    loss: float = 0,
    password: str | None = None,
    json: Flag = False,
) -> None:
    """Join a server with bots that play as real clients.

    Args:
        address: The server, as `host[:port][/ROOM][#fingerprint]`.
        game: An installed game's name, or a Python file.
        bots: [SIDE=]FILE.py, your own bots for one side or for all; or a level. May be repeated.
        players: How many bots. They sit together, in as few rooms as will hold them.
        ticks: Each leaves once so many ticks are confirmed. By default, they play until Ctrl-C.
        lag: Milliseconds added to the round trip.
        jitter: Each packet takes up to so many milliseconds more or less.
        loss: The fraction of packets lost, each way.
        password: The server's password.
        json: Print one JSON object.
    """
    with_bots(find_game(game), bots)
    if players > MOST_PLAYERS:
        raise UsageError(f"--players takes at most {MOST_PLAYERS}")
    impairment = Impairment(lag / 1000, jitter / 1000, loss)
    reports = _run(BotRun(Address.parse(address), game, bots, players, ticks, password, impairment))
    if json:
        print_json({"players": reports})
        return
    table = Table("bot", *(name.replace("_", " ") for name in COLUMNS), box=None)
    for number, report in enumerate(reports, 1):
        table.add_row(str(number), *(str(report[name]) for name in COLUMNS))
    console().print(table)


def _run(bot_run: BotRun) -> list[dict[str, Any]]:
    """Spread the bots over processes, since one bot's rollback delays the next bot's inputs."""
    workers = min(bot_run.players, max(FEWEST_PROCESSES, os.cpu_count() or 1))
    shared = SharedProgress(bot_run.players)
    with (
        ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (shared,)) as pool,
        progress("Playing", bot_run.ticks) as show,
    ):
        shares = [range(first, bot_run.players, workers) for first in range(workers)]
        jobs = [pool.submit(_play, bot_run, share) for share in shares]
        try:
            while True:
                done, running = wait(jobs, 0.2, FIRST_EXCEPTION)
                if not running or any(job.exception() for job in done):
                    break
                show(min(shared.ticks))
        except KeyboardInterrupt:
            if bot_run.ticks:
                raise
        finally:
            shared.stop.set()
    reports = {number: report for job in jobs for number, report in job.result().items()}
    return [reports[number] for number in range(bot_run.players)]


_shared: SharedProgress


def _start_worker(shared: SharedProgress) -> None:
    global _shared
    _shared = shared
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C, and stops us.


def _play(bot_run: BotRun, numbers: range) -> dict[int, dict[str, Any]]:
    game = with_bots(find_game(bot_run.game), bot_run.bots)
    with ExitStack() as leaving:
        players = [_Player(bot_run, game, number) for number in numbers]
        for player in players:
            leaving.enter_context(player.client)
        playing, started = players, time.perf_counter()
        while playing and not _shared.stop.is_set() and not is_orphan():
            called = (time.perf_counter() - started) / CONNECT_INTERVAL
            playing = [player for player in playing if player.number > called or player.turn()]
            time.sleep(POLL_INTERVAL)
    if is_orphan():  # The parent was killed, so it cannot stop us.
        os._exit(1)
    return {p.number: {"room": p.client.room, **asdict(p.client.stats)} for p in players}


class _Player:
    """One bot's client. The first bot of a party finds a room, and the others follow it there."""

    def __init__(self, bot_run: BotRun, game: Game, number: int) -> None:
        self.number = number
        self.client = Client(
            game,
            bot_run.address,
            name=f"Bot {number + 1}",
            password=bot_run.password,
            impairment=bot_run.impairment,
            rejoin=False,
        )
        self._ticks, self._bots, self._decided = bot_run.ticks, game.new_bots(), -1
        self._party, place = divmod(number, game.seats)
        self._members = slice(number - place, number - place + game.seats)
        self._following = bool(place) and not bot_run.address.room
        if not place and not bot_run.address.room:
            size = min(game.seats, bot_run.players - number)
            if size == game.seats:
                self.client.create_room()
            else:
                self.client.quick_match(size)

    def turn(self) -> bool:
        """Play for a moment, and tell whether there is more to do."""
        client = self.client
        if client.room and not _shared.room(self._party):
            _shared.post(self._party, client.room)
        if self._following and (room := _shared.room(self._party)):
            client.join(room)
            self._following = False
        if client.status == "playing" and client.tick != self._decided:
            self._decided = client.tick
            client.feed(move := self._bots(client.world)[0, client.seat])
            for order in move.get_orders().values():
                client.send(order)
        client.poll()
        if client.status == "closed" or client.refusal:
            raise NetError(client.refusal or client.reason)
        _shared.ticks[self.number] = client.stats.confirmed_ticks
        done = self._ticks and client.stats.confirmed_ticks >= self._ticks
        if done and all(_shared.ticks[self._members]):  # A slow starter must still find the room.
            client.close()
            return False
        return True
