"""The peer of test_capacity.py: a qh3 loop that moves a server's packets, and does nothing else.

It drains its socket once a tick, reads no message, and sends every client the same `Confirmed`.
"""

import socket
import time

from qh3._hazmat import pull_quic_header
from qh3.quic import events
from qh3.quic.connection import QuicConnection

from net.loadtest.client import EARLY_TICKS
from net.protocol import wire
from net.transport.certificate import Certificate
from net.transport.quic import ID_BYTES, LENGTH_BYTES, PACKET_BYTES, STREAM, configuration
from net.transport.quic_listener import RECEIVE_BUFFER, STREAM_WINDOW


def bare_loop(pipe, folder, rate, delta_bytes, figures):
    """Send the port and fingerprint down the pipe, and keep CPU, ticks and bytes in `figures`."""
    identity = Certificate(folder=folder)
    settings = configuration(is_client=False, window=STREAM_WINDOW)
    settings.load_cert_chain(identity.chain_pem, identity.key_pem)
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER)
    udp.bind(("127.0.0.1", 0))
    udp.setblocking(False)
    pipe.send((udp.getsockname(), identity.fingerprint))
    routes, seated, due = {}, {}, time.perf_counter()
    tick = received = sent = 0
    while not pipe.poll():
        due += 1 / rate
        time.sleep(max(0, due - time.perf_counter()))
        now, tick = time.perf_counter(), tick + 1
        while True:
            try:
                packet, source = udp.recvfrom(PACKET_BYTES)
            except BlockingIOError:
                break
            received += len(packet)
            long = packet[0] & 0x80
            wanted = pull_quic_header(packet, 0, ID_BYTES)[3] if long else packet[1 : 1 + ID_BYTES]
            if (quic := routes.get(wanted)) is None:
                quic = QuicConnection(
                    configuration=settings, original_destination_connection_id=wanted
                )
                routes[wanted] = routes[quic.host_cid] = quic
                seated[quic] = False
            quic.receive_many_datagrams([packet], source, now)
            while event := quic.next_event():
                if type(event) is events.StreamDataReceived and not seated[quic]:
                    seated[quic] = True
                    _seat(quic, tick)
        ahead, early = tick + EARLY_TICKS, EARLY_TICKS * wire.EARLY_STEPS
        confirmed = wire.Confirmed(
            1, tick, tick, 1, bytes(delta_bytes), ahead, tick, early, 9, 0, 0
        )
        message = wire.encode(confirmed)
        for quic, playing in seated.items():
            if playing:
                quic.send_datagram_frame(message)
            for packet, destination in quic.datagrams_to_send(now):
                sent += udp.sendto(packet, destination)
            if (timer := quic.get_timer()) is not None and timer <= now:
                quic.handle_timer(now)
        figures[:] = time.process_time(), tick, received, sent


def _seat(quic, tick):
    for message in (wire.Entered("AAAAA", 0, 2), wire.State(1, tick, b"", b"")):
        data = wire.encode(message)
        quic.send_stream_data(STREAM, len(data).to_bytes(LENGTH_BYTES) + data)
