"""The player's controls on the client, from the frame that reads them until the server has them."""

from collections import deque

from net.protocol.control_queue import ControlQueue
from net.protocol.controls import InputLayout


class OutgoingInputs:
    def __init__(self, layout: InputLayout) -> None:
        self._layout = layout
        self.waiting = ControlQueue(layout)
        """The frames' controls that no tick has taken yet."""
        self._unacknowledged: deque[bytes] = deque(maxlen=layout.most_resent)
        self.newest = 0
        """The last tick that has been given controls, or 0."""

    def fill(self, tick: int) -> list[tuple[int, bytes]]:
        """Give controls to the ticks up to this one, and return them.

        Only the last ticks get the presses, as earlier ones would reach the server too late.
        """
        if not self.newest or tick - self.newest > self._layout.most_resent:
            self._unacknowledged.clear()
            self.newest = tick - 1
        if tick <= self.newest:
            return []
        count, filled = tick - self.newest, [self.waiting.take()]
        while len(filled) < count and self.waiting.presses:
            filled.append(self.waiting.take())
        if len(filled) < count:
            filled[:0] = [self._layout.held(filled[0])] * (count - len(filled))
        self._unacknowledged += filled
        made = [*enumerate(filled, self.newest + 1)]
        self.newest = tick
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
