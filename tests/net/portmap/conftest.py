import os
import shutil
import sys
from contextlib import ExitStack
from itertools import count

import pytest

from tests.net.portmap.homes import INTERNET, Home, Machine, Network


@pytest.fixture
def cleanup():
    """From here on the test is on a machine with no network, unless it enters another."""
    tools = all(map(shutil.which, ("ip", "nft", "miniupnpd")))
    if sys.platform != "linux" or not tools or os.geteuid():
        report = pytest.fail if os.environ.get("CI") else pytest.skip
        report("it needs network namespaces: root on Linux, with nftables and miniupnpd")
    with ExitStack() as stack:
        stack.enter_context(Machine(stack))
        yield stack


@pytest.fixture
def internet(cleanup):
    return Network(cleanup, INTERNET, "3abc")


@pytest.fixture
def new_home(internet, tmp_path):
    numbers = count(2)
    return lambda **options: Home(internet, next(numbers), tmp_path, **options)
