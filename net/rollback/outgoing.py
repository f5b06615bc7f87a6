"""The player's controls on the client, from the frame that reads them until the server has them."""

from collections import deque

from net.protocol.controls import InputLayout


class OutgoingInputs:
    def __init__(self, layout: InputLayout) -> None:
        self._layout = layout
        self._pending = layout.rest
        self._unacknowledged: deque[bytes] = deque(maxlen=layout.most_resent)
        self.newest = 0
        """The last tick that has been given controls, or 0."""

    def add(self, controls: bytes) -> None:
        """Add a frame's controls to those that wait for a tick."""
        self._pending = self._layout.merged(self._pending, controls)

    def fill(self, tick: int) -> list[tuple[int, bytes]]:
        """Give controls to the ticks up to this one, and return them.

        Only the last tick gets the clicks, as it alone can still reach the server in time.
        """
        if not self.newest or tick - self.newest > self._layout.most_resent:
            self._unacknowledged.clear()
            self.newest = tick - 1
        if tick <= self.newest:
            return []
        held = self._layout.held(self._pending)
        made = [(when, held) for when in range(self.newest + 1, tick)] + [(tick, self._pending)]
        self._unacknowledged += [controls for _, controls in made]
        self._pending, self.newest = held, tick
        return made

    def acknowledge(self, tick: int) -> None:
        while self._unacknowledged and len(self._unacknowledged) > self.newest - tick:
            self._unacknowledged.popleft()

    def unacknowledged(self) -> bytes:
        return b"".join(self._unacknowledged)

    def restart(self, tick: int = 0) -> None:
        """Forget what was sent, and go on after `tick`."""
        self._unacknowledged.clear()
        self.newest = tick

    def forget_clicks(self) -> None:
        """Keep only the held controls of those that wait for a tick."""
        self._pending = self._layout.held(self._pending)
