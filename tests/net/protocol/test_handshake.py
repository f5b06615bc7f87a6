import pytest

from net.errors import NetError, WireError
from net.protocol import wire
from net.protocol.handshake import (
    CONNECT_TIMEOUT,
    SILENCE_TIMEOUT,
    Handshake,
    hello_for,
    read_hello,
)
from tests.net.tally import TALLY

HELLO = hello_for(TALLY, "Ada", "sesame")
WELCOME = wire.Welcome("token", resumed=False)
SILENT = wire.Bye("the server does not answer", retry=True)


class Scripted:
    ready, failure = False, None

    def __init__(self):
        self.sent, self.arrived = [], []

    def receive(self, now):
        arrived, self.arrived = self.arrived, []
        return [*map(wire.encode, arrived)]

    def send(self, message):
        self.sent.append(wire.decode(wire.FROM_CLIENT, message))

    send_latest = send


@pytest.fixture
def handshake():
    return Handshake(Scripted(), HELLO, 0)


def test_the_greeting_goes_once_and_only_when_the_connection_is_ready(handshake):
    connection = handshake.connection
    assert (list(handshake.receive(1)), connection.sent) == ([], [])
    connection.ready = True
    assert [*handshake.receive(2), *handshake.receive(3)] == []
    assert (connection.sent, handshake.welcomed) == ([HELLO], False)


def test_only_a_welcomed_client_says_that_it_quits(handshake):
    handshake.quit()
    handshake.connection.arrived = [WELCOME]
    assert (list(handshake.receive(1)), handshake.connection.sent) == ([WELCOME], [])
    handshake.quit()
    assert handshake.connection.sent == [wire.Quit(), wire.Quit()]


def test_a_server_has_longer_for_its_first_message_than_for_the_next(handshake):
    assert list(handshake.receive(CONNECT_TIMEOUT)) == []
    handshake.connection.arrived = [WELCOME]
    assert list(handshake.receive(CONNECT_TIMEOUT + 1)) == [WELCOME]
    assert list(handshake.receive(CONNECT_TIMEOUT + 1 + SILENCE_TIMEOUT)) == []
    assert list(handshake.receive(CONNECT_TIMEOUT + 2 + SILENCE_TIMEOUT)) == [SILENT]


def test_the_servers_own_reason_wins_over_the_failure_that_follows_it(handshake):
    bye = wire.Bye("wrong password", retry=False)
    handshake.connection.arrived, handshake.connection.failure = [bye, WELCOME], "closed"
    assert list(handshake.receive(1)) == [bye]


def test_the_server_reads_a_greeting_of_its_own_protocol_and_nothing_else():
    assert read_hello(wire.encode(HELLO)) == HELLO
    with pytest.raises(NetError, match="protocol version 2, and the client 1"):
        read_hello(wire.encode([0, 1, {"anything": "else"}]))
    with pytest.raises(WireError):
        read_hello(wire.encode(wire.Quick()))
