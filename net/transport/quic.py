"""Messages over one QUIC connection: reliable ones on a stream, and the rest as datagrams.

qh3 has no public view of its congestion window, or of whether a packet was authentic. Both are read
from its private core, which is why pyproject.toml bounds its version.
"""

from contextlib import suppress
from math import inf
from typing import Any

from qh3.quic import events
from qh3.quic.configuration import QuicConfiguration
from qh3.quic.connection import QuicConnection, QuicConnectionError
from qh3.quic.packet import PACKET_LONG_HEADER

from net.errors import WireError

ID_BYTES = 8
STREAM = 0
LENGTH_BYTES = 4
"""On the stream, each message follows its length."""
PACKET_BYTES = 2048
"""The largest UDP payload that is read."""
PATH_BYTES = 1200
"""The largest that is sent. It is all that QUIC may assume of a path (RFC 9000, 14)."""
PROBE_RATE = 1.5 * PATH_BYTES
"""Bytes for each round trip that may pass a full congestion window: less than its smallest size."""
PROBE_HORIZON = 10.0
"""Seconds. A probe timer is nearer than this, and the idle timer is further."""
ACK_WAIT = 0.05
"""Seconds for which acknowledgements wait to share a packet with a message."""


def configuration(*, is_client: bool, window: int) -> QuicConfiguration:
    """`window` is how many bytes a peer may send that have not yet been read."""
    return QuicConfiguration(
        is_client=is_client,
        alpn_protocols=["backcourt"],
        connection_id_length=ID_BYTES,
        max_datagram_frame_size=PACKET_BYTES,
        max_data=window,
        max_stream_data=window,
        max_datagram_size=PATH_BYTES,
        probe_datagram_size=False,
        initial_rtt=0.1,
    )


class QuicChannel:
    """Both ends use it. A peer that breaks the framing raises `WireError`, and any other fault sets
    `failure`."""

    def __init__(self, quic: QuicConnection, message_bytes: int) -> None:
        self.quic = quic
        self.ready = False
        self.failure: str | None = None
        self.wake_at = -inf
        """When `packets` must next be called, for an acknowledgement or one of QUIC's timers."""
        self.authentic_packets = 0
        """How many packets since the handshake have been decrypted, and were no replay."""
        self._probe_at, self._losses_probed = -inf, 0
        self._message_bytes = message_bytes
        self._stream = bytearray()
        self._violation: str | None = None
        self._latest: list[bytes] = []

    def read(self, packet: bytes, source: Any, now: float) -> list[bytes]:
        """Take a UDP packet, and return the messages that it completes."""
        self.wake_at = min(self.wake_at, now + ACK_WAIT / 2)
        try:
            if self.ready and packet and not packet[0] & PACKET_LONG_HEADER:
                core = self.quic._require_core()
                self.authentic_packets += core.receive_datagram(packet, source, now)[2]
                self.quic._drain_core()
            else:
                self.quic.receive_datagram(packet, source, now)
        except Exception as error:  # qh3's TLS parser raises several kinds on rubbish.
            self.failure = f"QUIC failed: {error}"
        messages = self._events()
        if self._violation:
            raise WireError(self._violation)
        return messages

    def send(self, message: bytes) -> None:
        try:
            self.quic.send_stream_data(STREAM, len(message).to_bytes(LENGTH_BYTES) + message)
        except (QuicConnectionError, ValueError) as error:
            self.failure = f"QUIC failed: {error}"

    def send_latest(self, message: bytes) -> None:
        self._latest.append(message)

    def ping(self) -> None:
        with suppress(QuicConnectionError):  # The connection has ended, which `packets` finds.
            self.quic.send_ping(0)

    def packets(self, now: float) -> list[tuple[bytes, object]]:
        """Return the UDP packets to send, each with its destination."""
        quic, latest, self._latest = self.quic, self._latest, []
        try:
            for message in latest:
                quic.send_datagram_frame(message)
            # Sending comes first: it carries the acknowledgement, whose timer is then not due.
            packets = quic.datagrams_to_send(now)
            if (timer := quic.get_timer()) is not None and timer <= now:
                quic.handle_timer(now)
                self._events()
                packets += quic.datagrams_to_send(now)
                timer = quic.get_timer()
            if latest and now >= self._probe_at and (probes := self._unblock_stream(now)):
                packets += probes
                timer = quic.get_timer()
            self.wake_at = inf if timer is None else timer
            return packets
        except (QuicConnectionError, ValueError) as error:
            self.failure = f"QUIC failed: {error}"
            return []

    def finish(self, now: float) -> list[tuple[bytes, object]]:
        packets = self.packets(now)
        try:
            self.quic.close()
        except QuicConnectionError:
            return packets
        return packets + self.packets(now)

    def on_event(self, event: events.QuicEvent) -> None:
        """Take an event that holds no message."""
        if isinstance(event, events.HandshakeCompleted):
            self.ready = True
        elif isinstance(event, events.ConnectionTerminated):
            self.failure = f"the connection was closed {event.reason_phrase:.100}".strip()

    def _unblock_stream(self, now: float) -> list[tuple[bytes, object]]:
        """Return packets with the stream's waiting bytes, if datagrams have filled the window.

        qh3 sends datagrams whatever its congestion window, but counts them against it, and sends
        from the stream only while a whole packet fits. On a long, lossy path that is never. Holding
        datagrams back until it fits would make inputs late. A probe may pass a full window
        (RFC 9002, 7.5) and carries the stream's bytes, so the probe timer is run early instead.
        """
        quic, core = self.quic, self.quic._require_core()
        if core.congestion_window - core.bytes_in_flight >= PATH_BYTES or core.pto_count:
            return []  # There is room, or the last probe is still unanswered.
        if not quic.get_send_buffer_size() and core.loss_total == self._losses_probed:
            return []  # No byte is new, and none can have been lost.
        for _ in range(4):  # The timers for acknowledging, pacing and losses may come first.
            timer = quic.get_timer()
            if core.pto_count or timer is None or timer > now + PROBE_HORIZON:
                break
            quic.handle_timer(timer)
        packets = quic.datagrams_to_send(now)
        sent = sum(len(packet) for packet, _ in packets)
        self._probe_at = now + (core.smoothed_rtt or 0.0) * sent / PROBE_RATE
        self._losses_probed = core.loss_total
        return packets

    def _events(self) -> list[bytes]:
        messages = []
        while (event := self.quic.next_event()) is not None:
            if type(event) is events.DatagramFrameReceived:
                messages.append(event.data)
            elif type(event) is events.StreamDataReceived:
                if event.stream_id != STREAM:
                    self._violation = "a second stream"
                elif not self._violation:
                    self._stream += event.data
                    messages += self._split()
            else:
                self.on_event(event)
        return messages

    def _split(self) -> list[bytes]:
        stream, messages = self._stream, []
        while len(stream) >= LENGTH_BYTES:
            end = LENGTH_BYTES + int.from_bytes(stream[:LENGTH_BYTES])
            if end - LENGTH_BYTES > self._message_bytes:
                self._violation = f"a message is over {self._message_bytes} bytes"
            if self._violation or len(stream) < end:
                break
            messages.append(bytes(stream[LENGTH_BYTES:end]))
            del stream[:end]
        return messages
