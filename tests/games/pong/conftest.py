from contextlib import ExitStack

import pytest

from games.pong import PONG
from net import Server
from tests.games.pong.outsider import Outsider


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def serve(cleanup, tmp_path):
    def start(game=PONG, **options):
        server = Server([game], hosts=["127.0.0.1"], port=0, folder=tmp_path, **options)
        return cleanup(server.start())

    return start


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def connect(cleanup):
    return lambda server, query="", **options: cleanup(Outsider(server.port, query, **options))
