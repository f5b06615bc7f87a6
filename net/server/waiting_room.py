"""A room whose players say when its matches start. docs/online.md draws the stages.

The room has a match at every stage, so a page or a program that shows no waiting room has something
to play. Between the real ones it is a *warm-up*, which counts for nothing. Such a client has no
vote, and is always ready.

A result settles who makes way for the bench. They change places once it has been seen, since a
game's rules may start again for a newcomer.
"""

from collections.abc import Iterable
from math import ceil, inf

from msgspec.structs import replace

from ecs import BOT_LEVELS, EcsError
from ecs.internal import fields_of
from net.errors import NetError
from net.protocol import wire
from net.server.rooms import Guest, Room
from net.server.simulation import USUAL_LEVEL, Outcome, Simulation

COUNTDOWN = 3.0
VOTE_TIME = 30.0
RESULT_TIME = 4.0
"""Seconds after a result in which the rules still see the players."""


class WaitingRoom:
    """A method that is asked for what is not allowed raises `NetError`, and changes nothing."""

    def __init__(self, room: Room, simulation: Simulation) -> None:
        self.stage: wire.RoomStage = "waiting"
        self._room, self._simulation, self._game = room, simulation, simulation.game
        self._settings = simulation.settings
        self._bots = USUAL_LEVEL if self._game.empty_seat == "bot" and self._game.bots else None
        self._ready: set[Guest] = set()
        self._starts_at = self._vote_ends_at = self._result_ends_at = inf
        self._matches = 0
        self._wins: list[int] = []
        self._line_up: list[Guest | None] = []
        """The seats as they were when `_wins` was counted."""
        self.rotation: wire.Rotation = "winner"
        self._outgoing: list[Guest] = []
        """After a result, the players who may have to make way, the longest seated first."""
        self._sideline()

    def successor(self, room: Room, simulation: Simulation) -> "WaitingRoom":
        """Return the waiting room that goes on from this one, with another game."""
        waiting = WaitingRoom(room, simulation)
        waiting.rotation, waiting._matches = self.rotation, self._matches
        return waiting

    @property
    def host(self) -> Guest | None:
        """The first of the room's guests who has a vote, and is in a seat or on the bench."""
        room = self._room
        present = (guest for guest in room.guests if guest.peer and guest.votes)
        return next((each for each in present if each.seat is not None or each in room.bench), None)

    @property
    def people(self) -> list[wire.Person]:
        host, players = self.host, set(self._next_players)
        return [
            replace(
                person,
                wins=guest.wins,
                hosts=guest is host,
                plays_next=guest in players,
                ready=guest in players and self._is_ready(guest),
            )
            for guest, person in zip(self._room.guests, self._room.people, strict=True)
        ]

    def status(self, now: float, games: Iterable[str] = ()) -> wire.RoomStatus:
        seats, host = self._room.seats, self.host
        starting = self._starts_at < inf
        deadline = self._starts_at if starting else self._vote_ends_at
        return wire.RoomStatus(
            stage=self.stage,
            starting=starting,
            ms_left=0 if deadline == inf else max(ceil((deadline - now) * 1000), 0),
            host=host.seat if host else None,
            ready=[seat for seat, guest in enumerate(seats) if guest and self._is_ready(guest)],
            settings={name: getattr(self._settings, name).item() for name in self._adjustable},
            bots=self._bots,
            series=self._series,
            matches=self._matches,
            rotation=self.rotation,
            has_password=bool(self._room.password),
            games=[*games],
        )

    def set_ready(self, guest: Guest, ready: bool) -> None:
        """Note whether a player is ready. In the vote on a rematch, a single no ends the vote."""
        if guest not in self._next_players:
            raise NetError("whoever does not play the next match has no vote")
        if self.stage == "playing":
            return
        if ready:
            self._ready.add(guest)
        else:
            self._ready.discard(guest)
            self._wait()

    def take_seat(self, guest: Guest, seat: int) -> list[Guest]:
        """Move a player, who changes places with whoever is there. Return those who have moved."""
        seats = self._room.seats
        if guest.seat is None or seat >= len(seats) or self.stage == "playing":
            raise NetError("a player can take another seat only between matches")
        other = seats[seat]
        if other is guest:
            return []
        if other in self._ready:
            raise NetError(f"{other.name} is ready, and keeps that seat")
        seats[guest.seat], seats[seat] = other, guest
        if other:
            other.seat = guest.seat
        guest.seat = seat
        if self.stage == "voting":  # The series goes on: players only keep their last side.
            self._line_up = list(seats)
        return [guest, other] if other else [guest]

    def configure(self, request: wire.Configure) -> None:
        """Nobody stays ready for a match other than the one that they agreed to."""
        game = self._game
        if self.stage != "waiting":
            raise NetError("the settings change only in the waiting room")
        if not request.settings.keys() <= set(self._adjustable):
            raise NetError(f"a player can set only: {', '.join(self._adjustable) or 'nothing'}")
        levels = BOT_LEVELS if game.bots else ()
        if request.bots not in levels and (request.bots or (levels and game.empty_seat == "bot")):
            raise NetError(f"{game.name} cannot be played with those bots")
        try:
            self._settings = game.settings(**vars(self._settings) | request.settings)
        except EcsError as error:
            raise NetError(str(error)[:200]) from None
        self._bots = request.bots
        self._ready.clear()

    def review(self, now: float) -> None:
        """Start or stop the countdown. Call it after any change to the room."""
        room, players = self._room, self._next_players
        self._ready.intersection_update(players)
        if self.stage == "playing":
            return
        waits = self._game.empty_seat == "wait"
        short = waits and room.free_seats > 0 and not self._bots
        if short:
            self._wait()
        away = waits and not all(guest.peer for guest in players)
        if short or away or not (players and all(map(self._is_ready, players))):
            self._starts_at = inf
        elif self._starts_at == inf:
            self._starts_at = now + COUNTDOWN

    def finish(self, outcome: Outcome, now: float) -> None:
        """Count the result of the match that is being played, and open the vote."""
        winner, sides = outcome
        self._wins = [*self._wins, *[0] * sides][:sides]
        if 0 < winner <= sides:
            self._wins[winner - 1] += 1
        self._line_up = seats = list(self._room.seats)
        players = sorted(filter(None, seats), key=lambda guest: guest.occupant)
        won = [each for each in players if (each.seat or 0) * sides // len(seats) + 1 == winner]
        for guest in won:
            guest.wins += 1
        staying = won if self.rotation == "winner" and sides > 1 else []
        self._outgoing = [guest for guest in players if guest.can_spectate and guest not in staying]
        self.stage = "voting"
        self._vote_ends_at, self._result_ends_at = now + VOTE_TIME, now + RESULT_TIME
        self._simulation.stop_recording(self._room)

    def advance(self, now: float, *, may_start: bool) -> bool:
        """Do what is due, and tell whether the status has changed."""
        starts = now >= self._starts_at and may_start
        if starts or now >= self._result_ends_at:
            self._sideline()
            moved = self._rotate()
            self._room.reenter(self._room.guests if starts and self._start() else moved, now)
        elif now >= self._vote_ends_at and self._starts_at == inf:
            self._wait()
        else:
            return False
        return True

    @property
    def _swaps(self) -> dict[Guest, Guest]:
        """Who from the bench is to take the seat of each player who makes way."""
        outgoing = (guest for guest in self._outgoing if guest in self._room.seats)
        return dict(zip(outgoing, (each for each in self._room.bench if each.peer), strict=False))

    @property
    def _next_players(self) -> list[Guest]:
        swaps = self._swaps
        return [swaps.get(guest, guest) for guest in self._room.seats if guest]

    @property
    def _adjustable(self) -> list[str]:
        """The settings that players may change. Rooms share a world, so each must have a range."""
        return [
            name
            for name, field in fields_of(self._game.settings).items()
            if not field.shape and (field.within or field.names or field.dtype.kind == "b")
        ]

    @property
    def _series(self) -> list[int]:
        return self._wins if self.stage != "waiting" or self._room.seats == self._line_up else []

    def _is_ready(self, guest: Guest) -> bool:
        return guest in self._ready or not guest.votes

    def _wait(self) -> None:
        self.stage, self._vote_ends_at = "waiting", inf

    def _sideline(self) -> None:
        self._result_ends_at = inf
        if self._game.empty_seat == "wait":
            self._simulation.sidelined[self._room] = inf

    def _rotate(self) -> list[Guest]:
        """Change places with the bench, and return those who have moved."""
        room, swaps, self._outgoing = self._room, self._swaps, []
        for outgoing, incoming in swaps.items():
            seat = room.seats.index(outgoing)
            room.stand(outgoing, wait=True)
            room.sit(incoming, seat)
        if swaps:
            self._wins = []
            self._simulation.seats_changed(room)
        return [*swaps, *swaps.values()]

    def _start(self) -> bool:
        room = self._room
        self._ready.clear()
        self._starts_at = inf
        self._wait()
        if not self._simulation.restart(room, self._settings, self._bots):
            text = f"An error in the rules of {self._game.name} stopped the match from starting."
            room.tell_peers(lambda peer: peer.notice(text))
            return False
        self._wins = self._series
        self.stage = "playing"
        self._matches += 1
        return True
