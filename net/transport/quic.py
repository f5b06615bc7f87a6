"""Messages over one QUIC connection: reliable ones on a stream, and the rest as datagrams."""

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
        self.flushed_at = float("-inf")
        self._message_bytes = message_bytes
        self._stream = bytearray()
        self._violation: str | None = None
        self._latest: list[bytes] = []

    def read(self, packet: bytes, source: object, now: float) -> list[bytes]:
        """Take a UDP packet, and return the messages that it completes."""
        try:
            if self.ready and packet and not packet[0] & PACKET_LONG_HEADER:
                self.quic.receive_many_datagrams([packet], source, now)  # It skips a header parse.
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

    def packets(self, now: float) -> list[tuple[bytes, object]]:
        """Return the UDP packets to send, each with its destination."""
        quic, latest, self._latest, self.flushed_at = self.quic, self._latest, [], now
        try:
            for message in latest:
                quic.send_datagram_frame(message)
            # Sending comes first: it carries the acknowledgement, whose timer is then not due.
            packets = quic.datagrams_to_send(now)
            if (timer := quic.get_timer()) is not None and timer <= now:
                quic.handle_timer(now)
                self._events()
                packets += quic.datagrams_to_send(now)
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
