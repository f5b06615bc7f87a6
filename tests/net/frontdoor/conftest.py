from itertools import count

import pytest

from games.pong import PONG
from net import Limits
from net.frontdoor.backend import Backend
from net.frontdoor.door import Door
from net.frontdoor.pool import Pool
from net.hosting.host import Host
from net.hosting.settings import Settings
from tests.net.frontdoor.doors import SECRET
from tests.net.hosting.served import wait_for
from tests.net.loopback import without_udp
from tests.net.tally import TALLY


@pytest.fixture
def own_settings(tmp_path):
    """On loopback, and each with a data folder of its own, as on separate machines."""
    numbers = count()

    def make(**settings):
        usual = {"hosts": ("127.0.0.1",), "port": 0, "metrics_port": 0, "door_secret": SECRET}
        usual["data"] = tmp_path / f"host-{next(numbers)}"
        return Settings(**usual | settings)

    return make


@pytest.fixture
def backend(cleanup, own_settings):
    def start(rooms=500, games=(TALLY, PONG), share=None, limits=None, **settings):
        limits = Limits(busy=1, rooms=rooms, **limits or {})
        made = Host(games, own_settings(limits=limits, **settings))
        made.backend = Backend(made, share)
        cleanup(made.server.start())
        return made

    return start


@pytest.fixture
def door(cleanup, own_settings):
    """Start a door before some backends, once it is linked to them, or before another pool."""

    def start(*backends, pool=None, secret=SECRET, linked=True, **settings):
        pool = pool or Pool([each.server.local_address for each in backends])
        made = Host([TALLY, PONG], own_settings(**settings), plays=False)
        made.door = Door(made, pool, secret)
        cleanup(made.server.start())
        if linked:
            wait_for(lambda: made.stats.servers >= len(backends))
        return made

    return start


@pytest.fixture
def enter(connect):
    """Bring a client to a door, and have it ask for something."""

    def start(door, request="create_room", *arguments, spectate=None, udp=True, **options):
        client = connect(door.server.local_address, **options)
        without_udp(client, not udp)
        getattr(client, request)(*arguments, **{"spectate": True} if spectate else {})
        return client

    return start
