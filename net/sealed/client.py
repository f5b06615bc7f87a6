"""A client's end of one session. It finds out whether sealed datagrams get through."""

from math import inf

from net.native.batch import Batch
from net.protocol.wire import Keys
from net.sealed.sessions import PATIENCE, PROBE, Sessions

PROBE_INTERVAL = 0.25


class SealedClient:
    def __init__(self, keys: Keys) -> None:
        self._sessions, self._datagrams = Sessions(is_server=False), Batch()
        self._row = self._sessions.open(keys)
        self._probed_at = -inf

    def works(self, now: float) -> bool:
        """The server seals only in answer, so one datagram from it vouches for both directions."""
        return bool(now < self._sessions.c.rows[self._row].heard_at + PATIENCE)

    def unseal(self, packets: list[bytes], now: float) -> tuple[list[bytes], list[bytes]]:
        """Return the messages in the sealed packets, and the packets that are not sealed."""
        sessions = self._sessions
        for packet in packets:
            self._datagrams.add(0, packet)
        sessions.unseal(self._datagrams, now)
        for row, control in sessions.controls.take():
            if control != PROBE:
                sessions.outgoing.add(row, control)
        messages, others = sessions.messages.take(), self._datagrams.take()
        return [message for _, message in messages], [packet for _, packet in others]

    def seal(self, latest: list[bytes], now: float) -> list[bytes]:
        """Return the packets to send. If they get through, they take the messages from `latest`."""
        outgoing = self._sessions.outgoing
        if self.works(now):
            for message in latest:
                outgoing.add(self._row, message)
            latest.clear()
        elif now >= self._probed_at + PROBE_INTERVAL:
            self._probed_at = now
            outgoing.add(self._row, PROBE)
        self._sessions.seal(self._datagrams)
        return [packet for _, packet in self._datagrams.take()]
