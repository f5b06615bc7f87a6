"""Sealed datagrams over real sockets."""

import sys

import pytest

from tests.net.firewall import Firewall
from tests.net.loopback import play, poll_until, sealing


@pytest.mark.skipif(sys.platform == "darwin", reason="only 127.0.0.1 is a loopback address there")
def test_play_and_chat_follow_a_client_to_any_number_of_addresses(serve, connect, cleanup):
    server = serve()
    router = cleanup(Firewall(server.local_address))
    mover, other = connect(router.address), connect(server.local_address)
    for client in (mover, other):
        client.quick_match()
        play(mover, client, ticks=4)
    sealing(mover, other)

    def moves():
        return sum(row.moves for row in server._core.sealed.sessions.c.rows[0:2])

    lines = 0
    for change in range(1, 9):
        router.outside = f"127.0.0.{1 + change % 3}", change
        poll_until(lambda change=change: moves() >= 2 + change, mover, other)
        play(mover, other, ticks=4)
        if change % 2:
            other.say("x" * 200)
            lines += 1
            poll_until(lambda lines=lines: len(mover.chat) == lines, mover, other)
    assert (mover.stats.reconnects, mover.stats.transport) == (0, "udp")
