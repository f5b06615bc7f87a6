"""The states that a broadcast client has received, played out at an even pace."""

from collections import deque

from ecs import Array, Game
from net.broadcast.messages import StateCodec
from net.protocol.models import OnTick

MIN_DELAY, MAX_DELAY = 1.5, 8.0
"""Ticks by which drawing trails the newest state."""
BACK_OFF = 0.5
"""What the delay grows by, each time that states run out."""
RECOVERY = 0.002
"""What the delay shrinks by in a tick."""
GAIN = 0.05
"""The share of its error that the clock corrects in a tick."""
MAX_WAITING = 16


class PlayoutBuffer:
    """`world` shows the state at `tick`. The clock lies between `tick` and the state before."""

    def __init__(self, game: Game, on_tick: OnTick) -> None:
        self.world = game.new_world()
        game.open(self.world, 0)
        self.tick = self.confirmed = self.newest = self._before = 0
        self.fraction = 0.0
        self._codec, self._on_tick = StateCodec(game), on_tick
        self._waiting: deque[tuple[int, list[Array]]] = deque(maxlen=MAX_WAITING)
        self._clock, self._delay = 0.0, MIN_DELAY
        self._starved = False

    def restart(self, tick: int, message: bytes) -> None:
        self._codec.show(self.world, self._codec.decode(self.world, message))
        self._waiting.clear()
        self.tick = self.confirmed = self.newest = self._before = tick
        self._clock = tick - self._delay

    def receive(self, tick: int, message: bytes) -> None:
        if tick > self.newest:
            self._waiting.append((tick, self._codec.decode(self.world, message)))
            self.newest = tick

    def advance(self, ticks: float) -> None:
        """Move the clock on, and show the states that it has reached."""
        clock = self._clock + ticks
        late = self.newest - self._delay - clock
        clock += late if late > MAX_DELAY else late * min(GAIN * ticks, 1)
        starved = clock > self.newest
        change = BACK_OFF if starved and not self._starved else -RECOVERY * ticks
        self._delay = min(max(self._delay + change, MIN_DELAY), MAX_DELAY)
        self._clock, self._starved = min(max(clock, self._clock), self.newest), starved
        while self._waiting and self._clock > self.tick:
            self._before, (self.tick, values) = self.tick, self._waiting.popleft()
            self.confirmed = self.tick
            self._codec.show(self.world, values)
            self._on_tick(self.world, self.tick, True)
        span = max(self.tick - self._before, 1)
        self.fraction = min(max((self._clock - self._before) / span, 0), 1)
