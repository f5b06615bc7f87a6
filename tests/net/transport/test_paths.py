"""Machines with several addresses, or changing ones, in network namespaces of the test's own."""

import json
import os
import shutil
import subprocess
import sys

import pytest

INSIDE = ["unshare", "--map-root-user", "--net"]
PRELUDE = """
import json, os, socket, subprocess, sys, time
from pathlib import Path
from net import Address, Client, Server
from net.transport.ports import EVERYWHERE, reachable_at
from tests.net.loopback import play, poll_until, sealing, without_udp
from tests.net.tally import TALLY

folder = Path(sys.argv[1])
def sh(script):
    subprocess.run(["sh", "-ec", script], check=True)
def network(n, *addresses):
    sh(f"ip link add name near{n} type veth peer name far{n}; ip link set near{n} up")
    sh(f"ip link set far{n} up")
    for address in addresses:
        sh(f"ip address add {address} dev near{n}")
sh("ip link set lo up")
"""


@pytest.fixture
def run(tmp_path):
    tools = shutil.which("ip") and shutil.which("unshare")
    if not tools or subprocess.run([*INSIDE, "true"], check=False).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("it needs network namespaces")

    def run(program):
        command = [*INSIDE, sys.executable, "-c", PRELUDE + program, tmp_path]
        return json.loads(subprocess.check_output(command, timeout=120))

    return run


def test_replies_leave_from_the_address_that_was_called(run):
    """A client's socket is connected, so it drops a reply from any other, as a router does."""
    program = """
network(1, "10.1.0.1/24", "10.1.0.2/24", "fd00::1/64 nodad", "fd00::2/64 nodad")
sh("ip route replace table local local 10.1.0.2 dev near1 src 10.1.0.1")
sh("ip route del table local local fd00::2")
sh("ip route add table local local fd00::2 dev near1 src fd00::1")
with Server([TALLY], folder=folder).start() as server:
    clients = [Client(TALLY, host, folder=folder) for host in ("10.1.0.2", "fd00::2", "127.0.0.9")]
    sealing(*clients)
    print(json.dumps([each._router.session.transport.udp.getsockname()[0] for each in clients]))
"""
    assert run(program) == ["10.1.0.1", "fd00::1", "127.0.0.1"]


@pytest.mark.parametrize("udp", [True, False])
def test_play_and_chat_go_on_when_the_clients_own_address_changes(run, udp):
    """The timeouts that would also end the silence are out of reach."""
    program = f"""
import net.client.session, net.transport.web_client
from net import Limits
net.client.session.SILENCE_TIMEOUT = net.transport.web_client.SILENCE_TIMEOUT = 600
network(1, "10.1.0.1/24")
def move(old, new):
    sh(f"ip address add {{new}}/32 dev near1")
    sh(f"ip route replace table local local 10.1.0.1 dev near1 src {{new}}")
    if old:
        sh(f"ip address del {{old}}/32 dev near1")
move(None, "10.2.0.2")
with Server([TALLY], folder=folder, limits=Limits(silence=600)).start() as server:
    client = without_udp(Client(TALLY, "10.1.0.1", folder=folder), {not udp})
    client.quick_match()
    play(client)
    move("10.2.0.2", "10.3.0.2")
    poll_until(lambda: client.stats.reconnects and client.status == "playing", client)
    client.say("moved")
    play(client)
    poll_until(lambda: client.chat, client)
    (guest,) = server._core.lobby.guests.values()
    print(json.dumps([client.stats.transport, client.seat, guest.address]))
"""
    assert run(program) == ["udp" if udp else "websocket", 0, "10.3.0.2"]


def test_the_invite_has_the_lans_address_without_a_default_route_and_no_temporary_one(run):
    program = """
found = [reachable_at(EVERYWHERE)]
network(1, "192.168.1.1/24")
Path("/proc/sys/net/ipv6/conf/near1/use_tempaddr").write_text("2")
Path("/proc/sys/net/ipv6/conf/near1/accept_dad").write_text("0")
sh("ip address add fd00::7/64 dev near1 nodad mngtmpaddr")
network(2, "192.168.2.7/24")
found.append(reachable_at(EVERYWHERE))
sh("ip route add default via 192.168.2.1; ip route add default via fd00::1")
from net.transport.ports import source_toward
poll_until(lambda: source_toward(socket.AF_INET6, ("2001:db8::1", 9)) != "fd00::7")
print(json.dumps([*found, reachable_at(EVERYWHERE)]))
"""
    assert run(program) == [
        ["127.0.0.1"],
        ["192.168.1.1", "192.168.2.7", "fd00::7"],
        ["192.168.2.7", "fd00::7"],
    ]
