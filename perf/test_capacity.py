"""What a client costs a server: beside a bare C loop, and while recording.

All traffic is over loopback, and the servers' is encrypted. It needs two quiet cores.
"""

import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from tempfile import mkdtemp

import pytest

from games.hoops import HOOPS
from net.loadtest.generator import SLOTS
from net.native import ffi
from net.native.batch import Batch
from net.transport.datagrams import Reader, send_all
from perf.load import apart, load
from tests.release.installs import ROOT, Install

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="pins processes to cores")

SECONDS, ROUNDS, ROOMS = 4, 3, 400


def measured(install, rooms, *flags):
    found = load(install, rooms, SECONDS, *flags)
    assert found.report["rooms_held"] == rooms, found.report["failures"]
    return found


@pytest.fixture
def ours(tmp_path):
    return lambda *load: measured(Install(ROOT, Path(mkdtemp(dir=tmp_path))), *load)


def cheapest(rounds):
    """Return each side's best load. The machine drifts, so the sides take turns in each round."""
    return [min(side, key=lambda one: one.each("cpu")) for side in zip(*rounds, strict=True)]


def bare(program, like):
    """Return the C loop's CPU for a client and tick, with as many packets as a load's, as large."""
    rate = HOOPS.tick_rate
    up, down = (round(like.each(f"{way}_bytes_a_second")) for way in ("received", "sent"))
    command = [program, *map(str, (like.clients, rate, down, SECONDS * rate))]
    with (
        apart(lambda: subprocess.Popen(command, stdout=subprocess.PIPE, text=True)) as loop,
        ExitStack() as stack,
    ):
        stack.callback(loop.kill)
        port, slots = int(loop.stdout.readline()), [([], Batch()) for _ in range(SLOTS)]
        for number, (sockets, packets) in zip(range(like.clients), cycle(slots)):
            udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            udp.connect(("127.0.0.1", port))
            udp.setblocking(False)
            sockets.append(udp.fileno())
            to = ffi.new("bn_address *", {"socket": udp.fileno()})
            packets.add(0, number.to_bytes(4, sys.byteorder).ljust(up), to)
        turns = [(Reader(sockets), packets, len(packets)) for sockets, packets in slots]
        due = time.perf_counter()
        for reader, packets, count in cycle(turns):
            if loop.poll() is not None:
                break
            due += 1 / rate / SLOTS
            time.sleep(max(0, due - time.perf_counter()))
            reader.read(64)
            packets.c.count = count  # Sending empties a batch, but leaves its items where they are.
            send_all(packets)
        seconds, received, sent = map(float, loop.stdout.readline().split())
    assert received == pytest.approx(sent, rel=0.02), "a side has run out of time"
    return seconds / sent


def test_the_server_beside_a_bare_c_loop(ratio, figure, ours, tmp_path):
    program, source = tmp_path / "bare_loop", Path(__file__).with_name("bare_loop.c")
    subprocess.run(["cc", "-O2", source, "-o", program], check=True)
    work, full = f"Server CPU for a client and tick, {ROOMS} rooms", ours(ROOMS)
    ratio(work, full.each("cpu"), "a bare C loop", bare(program, full), at_least=1 / 3)
    cpu, memory = full.server["cpu"], full.server["memory_bytes"] / 2**20
    text = f"{full.on_time:.1%} of ticks on time, {cpu:.0%} of a core, {memory:.0f} MiB"
    figure(f"Server, {ROOMS} rooms", text)


@pytest.mark.parametrize("rooms", [ROOMS, 50, 1])
def test_the_server_when_it_records(ratio, ours, tmp_path, rooms):
    """Two servers that fit on one core run at once, so that both meet the same drift."""
    folders = [tmp_path / str(number) for number in range(ROUNDS)]
    with ThreadPoolExecutor(1 if rooms == ROOMS else 2) as pool:
        plain, recording = cheapest(
            list(pool.map(lambda flags: ours(rooms, *flags), [(), ("--record", each)]))
            for each in folders
        )
    assert all(len(list(each.iterdir())) >= rooms for each in folders)
    work = f"The same while recording, with {rooms} open"
    ratio(work, recording.each("cpu"), "not recording", plain.each("cpu"), at_least=0.8)
