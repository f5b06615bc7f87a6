import pytest

from net.errors import NetError, WireError
from net.protocol import wire
from net.protocol.handshake import hello_for, read_hello
from tests.net.tally import TALLY

HELLO = hello_for(TALLY, "Ada", "sesame")


def test_the_server_reads_a_greeting_of_its_own_protocol_and_nothing_else():
    assert read_hello(wire.encode(HELLO)) == HELLO
    with pytest.raises(NetError, match="protocol version 2, and the client 1"):
        read_hello(wire.encode([0, 1, {"anything": "else"}]))
    with pytest.raises(WireError):
        read_hello(wire.encode(wire.Quick()))
