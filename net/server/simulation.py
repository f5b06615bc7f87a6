"""All rooms of one game, stepped together in one world.

The server calls a game's code only from here, and no error in that code gets out. An error in
opening a room refuses that room. Any other is undone, the *faulty* matches are found and their
rooms ended, and the work is done again for the rest. Only an error that keeps coming and belongs to
no match *fails* the simulation: every room ends, and the next starts in a new world with new bots.
"""

import logging
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from math import inf
from typing import NamedTuple

import numpy as np

from ecs import BOT, EMPTY, Array, Bots, Component, EcsError, Game, Input, Match, Results, World
from ecs.internal import (
    Trial,
    check_sizes,
    failing_rows,
    moves_of,
    only_rows,
    set_budget,
    set_order,
    undo,
)
from net.backlog import Backlog
from net.broadcast.server import BroadcastServer
from net.counts import Counts, TickTimes
from net.errors import NetError
from net.log import describe_error, log_event, place_of
from net.protocol.controls import InputLayout
from net.protocol.models import RoomOrders, ServerModel, TickClock
from net.protocol.orders import OrderCodec
from net.protocol.wire import PlayedOrder
from net.rollback.server import RollbackServer
from net.sealed.sessions import Sessions
from net.server.config import GameFailure, ServerConfig
from net.server.recording import Disk, Recording
from net.server.rooms import Room

MAX_CATCH_UP = 0.25
"""The most seconds of late ticks that are played in a rush. A longer delay is skipped."""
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
        self.order_codec = OrderCodec(game)
        self.clock = TickClock(game.tick_rate)
        self.model: ServerModel = (
            BroadcastServer(game, layout)
            if game.broadcast
            else RollbackServer(game, layout, config.limits, counts, self.clock, sessions, backlog)
        )
        self.rooms: list[Room] = []
        """The game's rooms, in the order of the world's match rows."""
        self.sidelined: dict[Room, float] = {}
        """Rooms whose seats the rules see as free, each with the time at which that ends."""
        self.bot_levels: dict[Room, str] = {}
        """The bots' level in each room that has chosen one. They play even if the game waits."""
        self.times = TickTimes()
        self.end_room: Callable[[Room, str], object] = lambda room, reason: self.close_room(room)
        """Ends a room with a message to its guests, which leads to `close_room`."""
        self._bots: dict[str, Bots] = {}
        self._faulty: set[int] = set()
        """The matches that have failed, until their rooms have ended."""
        self._taken: dict[tuple[Room, int], PlayedOrder] = {}
        """The orders that people have for the tick that is being played, by room and seat."""
        self._use(np.zeros((0, game.seats), layout.dtype))
        self._config, self._counts = config, counts
        self._disk = Disk(config.replays, config.disk_jobs, counts) if config.replays else None
        self._start_afresh()

    @property
    def settings(self) -> Component:
        """The settings of a room that has chosen none."""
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
        self._faulty.discard(room.match)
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
            results = self._results(self.world)
        except NetError:
            return {}
        sides, winners = results.score.shape[1], results.winner.tolist()
        rows = zip(self.rooms, results.over.tolist(), winners, strict=True)
        return {room: Outcome(int(winner), sides) for room, over, winner in rows if over}

    def advance(self, now: float) -> bool:
        """Play the next tick, if it is due, and tell every peer. Return whether one was played."""
        self._end_faulty_rooms()
        clock = self.clock
        if now < clock.due or self.failed:
            return False
        self.sidelined = {room: until for room, until in self.sidelined.items() if now < until}
        clock.due = (now if now - clock.due > MAX_CATCH_UP else clock.due) + 1 / clock.rate
        self._use(self.model.gather())
        try:
            if self.game.orders:
                self._take_orders(now)
            self._play()
        except Exception as error:
            self._fail(error)
            self._end_faulty_rooms()
        if self.failed:
            return False
        if self._recording:
            self._recording.capture(self._inputs)
        self.model.send(now)
        return True

    def write_replays(self) -> None:
        """Call this after each tick, once its packets have left, so that they do not wait."""
        if self._recording:
            self._recording.write_chunks()

    def _use(self, records: Array) -> None:
        """Keep the inputs of the tick that is being played, by room, and a view of them."""
        self._records, self._inputs = records, self.layout.inputs(records)

    def _take_orders(self, now: float) -> None:
        """Add to the inputs each connected player's next order, if it is due."""
        self._taken, limits = {}, self._config.limits
        for row, room in enumerate(self.rooms):
            for seat, guest in enumerate(room.seats):
                if (
                    guest
                    and guest.peer
                    and (order := guest.orders.take(seat, room.tick + 1, limits, now))
                ):
                    self._taken[room, seat] = order
                    set_order(self._inputs, row, seat, self.order_codec.decode(order.data))

    def _played_orders(self) -> RoomOrders:
        played: dict[int, list[PlayedOrder]] = {}
        for (row, seat), order in self._inputs.get_orders().items():
            taken = self._taken.get((self.rooms[row], seat))
            played.setdefault(row, []).append(
                taken or PlayedOrder(seat, 0, self.order_codec.encode(order))
            )
        return played

    def _play(self) -> None:
        """Seat the bots, and then step and publish a tick in every room that survives it.

        Bots decide for a whole world, so each level that is in use is asked once. Their moves and
        the stamps are kept when the step is played again, so the other rooms cannot tell.
        """
        set_budget(self.world, self._config.limits.match_time)
        self.world.snapshot(self._before)
        for level in (None, *sorted({*self.bot_levels.values()})):
            self._contain(partial(self._seat_bots, level), partial(self._try_bots, level))
        if self.sidelined:
            self._inputs.occupant[self._rows(self.sidelined)] = EMPTY
        acting = self.layout.acting(self._records)
        for place in self._inputs.get_orders() if self.game.orders else ():
            acting[place] = True
        stamps = np.frombuffer(self._config.entropy(4 * int(acting.sum())), "<u4")
        self._inputs.stamp.fill(0)
        self._inputs.stamp[acting] = stamps | 1
        self._contain(self._step_all, self._try_step, stepping=True)
        for room in self.rooms:
            room.tick += 1
        if self.rooms and not self.game.broadcast:
            orders = self._played_orders() if self.game.orders else {}
            self.model.publish(self.rooms, self._records, orders)

    def _step(self, rooms: list[Room], records: Array, inputs: Input) -> None:
        self.game.step(self.world, inputs)
        if len(self.world.matches) != len(rooms):
            raise EcsError("a match was closed by its own game; only the server may close one")
        check_sizes(self.world, self._config.limits.match_entities)
        if self.game.broadcast:  # To publish a broadcast runs the game's code, and can be repeated.
            self.model.publish(rooms, records, {})

    def _step_all(self) -> None:
        self._step(self.rooms, self._records, self._inputs)

    def _try_step(self, rows: Array) -> None:
        self._step([self.rooms[row] for row in rows], self._records[rows], self._inputs[rows])

    def _seat_bots(self, level: str | None) -> None:
        """Seat a level in the rooms that have chosen it; or with None, the usual bots in all."""
        inputs = self._inputs
        if level is None:
            self.game.seat_bots(self.world, inputs, self._bots[USUAL_LEVEL])
        elif rooms := [room for room, each in self.bot_levels.items() if each == level]:
            rows, theirs = self._rows(rooms), inputs[...]
            theirs.occupant[theirs.occupant == EMPTY] = BOT
            self.game.seat_bots(self.world, theirs, self._bots[level])
            inputs.put(rows, theirs[rows])

    def _try_bots(self, level: str | None, rows: Array) -> None:
        """Ask new bots, as the rooms' own would forget the matches that a trial leaves out."""
        moves_of(self.game, self.world, self.game.new_bots(level or USUAL_LEVEL))

    def _contain(self, work: Callable[[], None], trial: Trial, *, stepping: bool = False) -> None:
        """Do a part of the tick. While it raises, undo it and end the rooms that are to blame."""
        excused = False
        while self.rooms:
            try:
                work()
                return
            except Exception as error:
                undo(self.world, self._before)
                if not self._blame(error, trial, self._records if stepping else None):
                    if excused:
                        raise
                    excused = True
                    if not stepping:  # The cause may lie in the bots' memory, which trials lack.
                        self._bots = {level: self.game.new_bots(level) for level in self._bots}
            sound = [room.match not in self._faulty for room in self.rooms]
            kept = self._inputs[sound]
            self._use(self._records[sound])
            self._inputs.put(..., kept)  # The records hold no orders.
            self._end_faulty_rooms()
            if self.rooms:
                self.world.snapshot(self._before)

    def _results(self, world: World) -> Results:
        """Return every match's results, with zeros for a faulty one; or else raise `NetError`.

        The lobby may be in the middle of a loop over its rooms, so none ends before `advance`.
        """
        count, failing, excused = len(world.matches), list[int](), False
        while len(failing) < count:
            sound = np.arange(count)[~np.isin(world.matches.ids, failing) if failing else ...]
            with only_rows(world, sound) if failing else nullcontext():
                try:
                    return _spread(self._try_results(sound), sound, count)
                except Exception as error:
                    if not (blamed := self._blame(error, self._try_results)) and excused:
                        break
                    failing, excused = failing + blamed, not blamed
        raise NetError(f"an error in the rules of {self.game.name} has left it with no results")

    def _try_results(self, rows: Array) -> Results:
        results = self.game.results(self.world)
        if len(results.over) != len(rows) or len(self.world.matches) != len(rows):
            raise EcsError(f"the results cover {len(results.over)} of {len(rows)} matches")
        return results

    def _blame(self, error: Exception, trial: Trial, records: Array | None = None) -> list[int]:
        """Find the matches that an error belongs to, and report each once."""
        world, found = self.world, failing_rows(self.world, error, trial)
        matches, rooms = world.matches.ids.tolist(), {room.match: room for room in self.rooms}
        for row, cause in found.items():
            if (match := matches[row]) in self._faulty:
                continue
            self._faulty.add(match)
            inputs = None if records is None else self.layout.inputs(records[[row]])
            seed = int(world.get(match, Match).seed)
            with only_rows(world, np.array([row])):
                if inputs:
                    _leave_orders(world, self._inputs[row])
                self._report(GameFailure(self.game, cause, world, inputs, [seed]), rooms.get(match))
        if not found:
            self._log(error)
        return [matches[row] for row in found]

    def _end_faulty_rooms(self) -> None:
        if not (self.rooms and (self._faulty or self.failed)):
            return
        for room in [room for room in self.rooms if self.failed or room.match in self._faulty]:
            self.end_room(room, f"an error in the rules of {self.game.name} has ended the match")
        if not self.rooms:  # The cause may have lain outside the matches.
            self._discard_world()

    def _rows(self, rooms: Iterable[Room]) -> Array:
        return self.world.matches.rows([room.match for room in rooms])

    def _open_match(
        self, seed: int, settings: Component, bots: str | None = None
    ) -> tuple[int, int] | None:
        """Return a new match's id and tick, or None if the game raised."""
        try:
            if self.failed:
                self._start_afresh()
            set_budget(self.world, self._config.limits.match_time)
            self.world.snapshot(self._before)
        except Exception as error:
            self._fail(error)
            return None
        try:
            if bots and bots not in self._bots:
                self._bots[bots] = self.game.new_bots(bots)
            (match,) = self.game.open(self.world, seed, settings).tolist()
            check_sizes(self.world, self._config.limits.match_entities)
            return match, int(self.world.get(match, Match).tick)
        except Exception as error:
            undo(self.world, self._before)
            with only_rows(self.world, np.empty(0, np.intp)):
                self._report(GameFailure(self.game, error, self.world, None, [seed]))
            return None

    def _start_afresh(self) -> None:
        self.world = world = self.game.new_world()
        self._before = world.snapshot()
        self._bots = {USUAL_LEVEL: self.game.new_bots(USUAL_LEVEL)}
        recorded = replace(self.game, results=self._results)
        self._recording = Recording(recorded, world, self._disk) if self._disk else None
        self.failed = False

    def _fail(self, error: Exception) -> None:
        """Give up on every room, after an error that belongs to none of them."""
        seeds = [room.seed for room in self.rooms]
        self._report(GameFailure(self.game, error, self.world, None, seeds))
        self._discard_world()

    def _discard_world(self) -> None:
        if self._recording:
            self._recording.abandon()
        self._faulty.clear()
        self.failed, self.world, self._recording = True, World(), None

    def _log(self, error: Exception, **fields: object) -> None:
        self._counts.rules_errors += 1
        fields |= {"error": describe_error(error), "at": place_of(error)}
        log_event("rules_error", logging.ERROR, game=self.game.name, **fields)

    def _report(self, failure: GameFailure, room: Room | None = None) -> None:
        self._log(failure.error, **({"room": room.code} if room else {}))
        try:
            if self._config.on_failure:
                self._config.on_failure(failure)
        except Exception as error:
            cause = describe_error(error)
            log_event("crash_not_saved", logging.ERROR, game=self.game.name, cause=cause)


def _leave_orders(world: World, inputs: Input) -> None:
    """Put the orders of a world's one match among its events, where its next tick sees them."""
    for (seat,), order in inputs.get_orders().items():
        with suppress(EcsError):  # A bot's bad order may be the very failure.
            world.emit(type(order)(**vars(order) | {"match": 0, "seat": seat}))


def _spread(results: Results, rows: Array, count: int) -> Results:
    """Return copies of the results of some rows, among zeros for the others."""
    if len(rows) == count:
        return results
    parts = results.score, results.over, results.winner
    score, over, winner = wholes = [np.zeros((count, *p.shape[1:]), p.dtype) for p in parts]
    for whole, part in zip(wholes, parts, strict=True):
        whole[rows] = part
    return Results(score, over, winner)
