"""All rooms of one game, stepped together in one world. It never rolls back.

The server calls a game's code only from here, and no error in that code gets out. An error in
opening a room refuses that room. Any other *fails* the simulation: its rooms share a world and any
may be the cause, so the core ends them all, and the next room starts in a new world with new bots.
"""

import logging
from collections.abc import Iterable
from math import inf
from typing import NamedTuple

import numpy as np

from ecs import BOT, EMPTY, Array, Component, Game, Input, Match, World
from net.backlog import Backlog
from net.broadcast.server import BroadcastServer
from net.counts import Counts, TickTimes
from net.errors import NetError
from net.log import describe_error, log_event
from net.protocol.controls import InputLayout
from net.protocol.models import ServerModel, TickClock
from net.rollback.server import RollbackServer
from net.sealed.sessions import Sessions
from net.server.config import GameFailure, ServerConfig
from net.server.recording import Disk, Recording
from net.server.rooms import Room

MAX_CATCH_UP = 0.25
"""Seconds. A simulation that is further behind skips that time, rather than rush its matches."""
USUAL_LEVEL = "normal"


class Outcome(NamedTuple):
    winner: int
    sides: int


class Simulation:
    def __init__(
        self, game: Game, config: ServerConfig, counts: Counts, sessions: Sessions, backlog: Backlog
    ) -> None:
        self.game = game
        self.layout = layout = InputLayout(game)
        self.clock = TickClock(game.tick_rate)
        self.model: ServerModel = (
            BroadcastServer(game, layout)
            if game.broadcast
            else RollbackServer(game, layout, config.limits, counts, self.clock, sessions, backlog)
        )
        self.rooms: list[Room] = []
        """In the order of the world's match rows."""
        self.sidelined: dict[Room, float] = {}
        """Until these times, the rules see every seat of these rooms as free."""
        self.bot_levels: dict[Room, str] = {}
        """For the rooms that have chosen one. It seats bots even in a game that waits."""
        self.times = TickTimes()
        self._config, self._counts = config, counts
        self._disk = Disk(config.replays, config.disk_jobs, counts) if config.replays else None
        self._start_afresh()

    @property
    def settings(self) -> Component:
        """Those of a room that has chosen none."""
        chosen = self._config.game_settings.get(self.game.name)
        return self.game.settings() if chosen is None else chosen

    def open_room(self, code: str, private: bool, now: float, *, warm_up: bool = False) -> Room:
        seed = int.from_bytes(self._config.entropy(7))
        match = None if self.failed and self.rooms else self._open_match(seed, self.settings)
        if match is None:
            raise NetError(f"an error in the rules of {self.game.name} stopped the room")
        room = Room(code, self.world, *match, private, seed, [None] * self.game.seats)
        if not self.rooms:
            self.clock.due = now + 1 / self.game.tick_rate
        self.rooms.append(room)
        self.model.open(room)
        if self._recording and not warm_up:
            self._recording.start(room)
        return room

    def restart(self, room: Room, settings: Component, bots: str | None) -> bool:
        """Give a room a new match, unless the game raises. Its peers must then enter it again."""
        seed = int.from_bytes(self._config.entropy(7))
        match = None if self.failed else self._open_match(seed, settings, bots)
        if match is None:
            return False
        due = self.clock.due
        self.close_room(room)
        room.seed, (room.match, tick), self.clock.due = seed, match, due
        if not self.game.broadcast:  # There, ticks only order the states, and must never go back.
            room.tick = tick
        self.rooms.append(room)
        self.model.open(room)
        self.model.hold_seats(room, room.away)
        if bots and (bots != USUAL_LEVEL or self.game.empty_seat == "wait"):
            self.bot_levels[room] = bots
        if self._recording:
            self._recording.start(room)
        return True

    def stop_recording(self, room: Room) -> None:
        if self._recording:
            self._recording.finish(room)

    def close_room(self, room: Room) -> None:
        self.stop_recording(room)
        self.sidelined.pop(room, None)
        self.bot_levels.pop(room, None)
        try:
            if not self.failed:
                self.world.matches.close(room.match)
        except Exception as error:
            self._fail(error)
        self.model.close(room)
        self.rooms.remove(room)
        if not self.rooms:
            self.clock.due = inf

    def seats_changed(self, room: Room) -> None:
        self.model.hold_seats(room, room.away)
        if self._recording:
            self._recording.rename(room)

    def finished_rooms(self) -> dict[Room, Outcome]:
        """Return the rooms whose matches have a result."""
        if self.failed or not self.rooms:
            return {}
        try:
            results = self.game.results(self.world)
            sides, winners = results.score.shape[1], results.winner.tolist()
            rows = zip(self.rooms, results.over.tolist(), winners, strict=True)
            return {room: Outcome(int(winner), sides) for room, over, winner in rows if over}
        except Exception as error:
            self._fail(error)
            return {}

    def advance(self, now: float) -> bool:
        """Play the next tick, if it is due, and tell every peer. Return whether one was played."""
        clock = self.clock
        if now < clock.due or self.failed:
            return False
        self.sidelined = {room: until for room, until in self.sidelined.items() if now < until}
        clock.due = (now if now - clock.due > MAX_CATCH_UP else clock.due) + 1 / clock.rate
        records = self.model.gather()
        if not self._play(records):
            return False
        if self._recording:
            self._recording.capture(self.layout.inputs(records))
        self.model.send(now)
        return True

    def write_replays(self) -> None:
        """Call this after each tick, once its packets have left, so that they do not wait."""
        if self._recording:
            self._recording.write_chunks()

    def _play(self, records: Array) -> bool:
        """Step and publish a tick, and tell whether that went well."""
        try:
            self.world.snapshot(self._before)
        except Exception as error:  # Apart from the rest, as half a snapshot must not be restored.
            self._fail(error)
            return False
        try:
            self._step(records)
            for room in self.rooms:
                room.tick += 1
            self.model.publish(self.rooms, records)
        except Exception as error:
            if self._undo() and self._recording:
                self._recording.finish(*self.rooms)
            self._fail(error, self.layout.inputs(records))
        return not self.failed

    def _step(self, records: Array) -> None:
        inputs = self.layout.inputs(records)
        self._seat_bots(inputs)
        if self.sidelined:
            inputs.occupant[self._rows(self.sidelined)] = EMPTY
        acting = self.layout.acting(records)
        stamps = np.frombuffer(self._config.entropy(4 * int(acting.sum())), "<u4")
        records["stamp"] = 0
        records["stamp"][acting] = stamps | 1
        self.game.step(self.world, inputs)

    def _seat_bots(self, inputs: Input) -> None:
        """Bots decide for a whole world, so each level that is in use is asked once."""
        self.game.seat_bots(self.world, inputs, self._bots[USUAL_LEVEL])
        for level in sorted(set(self.bot_levels.values())):
            rows = self._rows(room for room, each in self.bot_levels.items() if each == level)
            theirs = inputs[...]
            theirs.occupant[theirs.occupant == EMPTY] = BOT
            self.game.seat_bots(self.world, theirs, self._bots[level])
            inputs.put(rows, theirs[rows])

    def _rows(self, rooms: Iterable[Room]) -> Array:
        return self.world.matches.rows([room.match for room in rooms])

    def _open_match(
        self, seed: int, settings: Component, bots: str | None = None
    ) -> tuple[int, int] | None:
        """Return a new match's id and tick, or None if the game raised."""
        try:
            if self.failed:
                self._start_afresh()
            self.world.snapshot(self._before)
        except Exception as error:
            self._fail(error)
            return None
        try:
            if bots and bots not in self._bots:
                self._bots[bots] = self.game.new_bots(bots)
            (match,) = self.game.open(self.world, seed, settings).tolist()
            return match, int(self.world.get(match, Match).tick)
        except Exception as error:
            if self._undo():
                self._report(GameFailure(self.game, error, self.world, None, [seed]))
            else:
                self._fail(error)
            return None

    def _start_afresh(self) -> None:
        self.world = world = self.game.new_world()
        self._before = world.snapshot()
        self._bots = {USUAL_LEVEL: self.game.new_bots(USUAL_LEVEL)}
        self._recording = Recording(self.game, world, self._disk) if self._disk else None
        self.failed = False

    def _undo(self) -> bool:
        """Take the world back to its last snapshot, and tell whether it could be."""
        try:
            self.world.restore(self._before)
        except Exception:
            return False
        return True

    def _fail(self, error: Exception, inputs: Input | None = None) -> None:
        seeds = [room.seed for room in self.rooms]
        self._report(GameFailure(self.game, error, self.world, inputs, seeds))
        if self._recording:
            self._recording.abandon()
        self.failed, self.world, self._recording = True, World(), None

    def _report(self, failure: GameFailure) -> None:
        name = self.game.name
        self._counts.rules_errors += 1
        log_event("rules_error", logging.ERROR, game=name, error=describe_error(failure.error))
        try:
            if self._config.on_failure:
                self._config.on_failure(failure)
        except Exception as error:
            log_event("crash_not_saved", logging.ERROR, game=name, cause=describe_error(error))
