"""What the tests of front doors share."""

import os
import socket
from contextlib import ExitStack, suppress
from random import SystemRandom

from net import NetError
from net.frontdoor.messages import Report, RoomReport
from net.protocol.wire import Listing
from net.transport.ports import bind
from tests.net.hosting.served import Served
from tests.net.loopback import poll_until
from tests.platforms import KILL

SECRET = "sixteen letters or more"


def report(share, *, open_rooms=0, capacity=10, rooms=None, started=0, quick=0, **changes):
    usual = {"fingerprint": "", "accepting": True, "created": 0, "quick_matches": {"tally": quick}}
    figures = {"share": share, "open_rooms": open_rooms, "capacity": capacity, "started": started}
    return Report(rooms=rooms or {}, **figures | usual | changes)


def public_room(code, *names, game="tally"):
    return {code: RoomReport(game, Listing(code, list(names), 0), names.count(""))}


def seated(*clients):
    poll_until(lambda: all(each.status == "playing" for each in clients), *clients)
    return clients[0]


def refusal(client):
    poll_until(lambda: client.refusal, client)
    return client.refusal


def port_of(client):
    """Return the port of the server or door to which a client is connected."""
    return client._router.session.transport.address.port


def free_ports(count):
    """Return the first of some free ports in a row, below those that the system hands out."""
    for _ in range(1000):
        first = SystemRandom().randrange(10_000, 30_000)
        with suppress(NetError), ExitStack() as held:
            for port in range(first, first + count):
                for each in bind(["127.0.0.1"], port)[0]:
                    held.enter_context(each)
            return first
    raise AssertionError(f"no {count} ports in a row are free")


def listens(port):
    with socket.socket() as tcp:
        return not tcp.connect_ex(("127.0.0.1", port))


class ServedDoor(Served):
    """A real `serve --workers`. Its workers outlive it, so they are killed at the end too."""

    def workers(self):
        """Return the process ids of the workers that this door has started last, by port."""
        return {event["port"]: event["pid"] for event in self.events("worker_started")}

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __exit__(self, *error):
        self.kill()
        for port, pid in self.workers().items():
            if listens(port):  # Or else it has ended, and its id may be another's.
                with suppress(ProcessLookupError):
                    os.kill(pid, KILL)
