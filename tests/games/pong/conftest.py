from contextlib import ExitStack
from dataclasses import replace

import pytest

from games.pong import PONG
from net import Limits, Server
from tests.games.pong.outsider import Outsider


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def serve(cleanup, tmp_path):
    def start(game=PONG, limits=None, **options):
        # Browsers on the same cores must not make the server turn players away as overloaded.
        options["limits"] = replace(limits or Limits(), busy=2)
        server = Server([game], hosts=["127.0.0.1"], folder=tmp_path, **{"port": 0} | options)
        return cleanup(server.start())

    return start


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def connect(cleanup):
    return lambda server, query="", **options: cleanup(Outsider(server.port, query, **options))
