"""Beacons: read from loopback, and broadcast only inside network namespaces of the test's own."""

import json
import os
import select
import shutil
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from msgspec import msgpack

from net import NetError, discovery
from net.discovery import Beacon, ServerBrowser

TWO_NETWORKS = """
ip link set lo up
for n in 1 2; do
    ip link add name near$n type veth peer name far$n
    ip address add 192.168.$n.7/24 dev near$n
    ip link set near$n up; ip link set far$n up
done
exec "$@"
"""
LISTEN = """
import json, time
from pathlib import Path
from net import Server
from net.discovery import ServerBrowser
from tests.net.frontdoor.doors import ServedDoor
from tests.net.tally import TALLY

browsers, end = [ServerBrowser(), ServerBrowser()], time.monotonic() + 120
folder = Path(%r)
def serve(name, **options):
    Server([TALLY], folder=folder, **options).start().announce(name)
serve("hidden", hosts=["127.0.0.1"], port=7001)
serve("second only", hosts=["192.168.2.7"], port=7002, password="sesame")
serve("everywhere")
flags = ["--host", "0.0.0.0", "--port", "7010", "--game", "pong", "--workers", "1"]
with ServedDoor(folder, *flags) as door:
    while not door.metric("backcourt_servers") and time.monotonic() < end:
        time.sleep(0.1)
    time.sleep(0.3)
    while min(len(each.poll(0)) for each in browsers) < 3 and time.monotonic() < end:
        time.sleep(0.02)
print(json.dumps([
    sorted([b.name, str(address), b.games, b.password] for address, b, _ in each.poll(0))
    for each in browsers
]))
"""


def test_a_server_is_heard_once_and_only_on_networks_that_it_listens_on(tmp_path):
    inside = ["unshare", "--map-root-user", "--net"]
    tools = shutil.which("ip") and shutil.which("unshare")
    if not tools or subprocess.run([*inside, "true"], check=False).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("it needs network namespaces")
    program = [sys.executable, "-c", LISTEN % str(tmp_path)]
    heard = subprocess.check_output(
        [*inside, "sh", "-ec", TWO_NETWORKS, "sh", *program], timeout=180
    )
    expected = [
        ["everywhere", "192.168.1.7:7777", ["tally"], False],
        ["second only", "192.168.2.7:7002", ["tally"], True],
        [socket.gethostname(), "192.168.1.7:7010", ["pong"], False],
    ]
    assert json.loads(heard) == [sorted(expected)] * 2


@pytest.fixture
def hear():
    with (
        closing(ServerBrowser("127.0.0.1", 0)) as browser,
        socket.socket(type=socket.SOCK_DGRAM) as sender,
    ):

        def hear(now, *packets):
            for packet in packets:
                sender.sendto(packet, browser.socket.getsockname())
                select.select([browser.socket], [], [], 10)
                browser.poll(now)
            return [each.beacon.name for each in browser.poll(now)]

        yield hear


def beacon(number, **changes):
    fields = msgpack.decode(msgpack.encode(Beacon(str(number), 7777, ["tally"]))) | changes
    return discovery.SIGNATURE + msgpack.encode([number, fields])


def test_a_server_keeps_its_place_in_the_list_until_it_falls_silent(hear):
    assert hear(0, beacon(2), beacon(1, of_a_later_release=True)) == ["2", "1"]
    assert hear(4, beacon(1)) == ["2", "1"]
    assert hear(5) == ["1"]


def test_noise_is_passed_over_and_the_list_has_a_limit(hear):
    noise = [b"", b"hello", beacon(1)[:-3], beacon(1, port=0), beacon(1, name="x" * 2000)]
    assert hear(0, *noise) == []
    assert len(hear(0, *map(beacon, range(100)))) == discovery.MOST_SERVERS


def test_a_port_that_is_taken_is_named():
    with socket.socket(type=socket.SOCK_DGRAM) as holder:
        holder.bind(("127.0.0.1", 0))
        with pytest.raises(NetError, match=f"on port {holder.getsockname()[1]}: "):
            ServerBrowser(*holder.getsockname())


def test_two_windows_look_for_servers_on_one_port():
    with closing(ServerBrowser("127.0.0.1", 0)) as first:
        address = first.socket.getsockname()
        with closing(ServerBrowser(*address)) as second:
            assert second.socket.getsockname() == address
        if hasattr(socket, "SO_REUSEPORT"):  # Linux shares the port without it; macOS does not.
            assert first.socket.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT)
