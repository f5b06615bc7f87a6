"""Asking a real miniupnpd by each protocol, and routers that misbehave."""

import asyncio
import socket
import subprocess
import sys
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread, Timer

import pytest
from async_upnp_client.client import UpnpService
from async_upnp_client.exceptions import UpnpActionError

from games.pong import PONG
from net import Address, Client
from net.portmap import pcp, upnp
from net.portmap.gateway import IPV4, IPV6, Neighbours
from net.portmap.leases import Leases, keep_open
from net.portmap.outcome import Opening, Outcome
from net.transport.ports import EVERYWHERE
from tests.net.loopback import poll_until, sealing
from tests.net.portmap.homes import INTERNET, Machine, wait_for

NO_IPV6 = Opening("no_route")


@pytest.fixture(autouse=True)
def _patience(monkeypatch):
    """A router that answers has time enough, on a loaded machine."""
    monkeypatch.setattr(pcp, "WAITS", (5,))
    monkeypatch.setattr(upnp, "SEARCH_WAIT", 5)


@pytest.fixture
def no_upnp(monkeypatch):
    monkeypatch.setattr(upnp, "SEARCHES", 0)


@pytest.fixture(params=["upnp", "pcp", "nat-pmp"])
def protocol(request, monkeypatch):
    """The options for a miniupnpd that is asked by one protocol alone."""
    if request.param != "upnp":
        request.getfixturevalue("no_upnp")
    if request.param == "nat-pmp":  # miniupnpd cannot turn off PCP alone.
        monkeypatch.setattr(pcp, "Pcp", pcp.NatPmp)
    return {"upnp": request.param == "upnp", "pcp": request.param != "upnp"}


def on(machine, call):
    with machine:
        return asyncio.run(asyncio.wait_for(call(), 120))


def leases(ports=(7777,), family=IPV4, hosts=EVERYWHERE):
    return Leases(family, hosts, ports, 600)


def test_a_taken_port_is_passed_over_and_each_gives_back_only_its_own(new_home, protocol):
    home, ours, theirs = new_home(), leases(), leases()
    computer, other = home.computer(), home.computer(21)
    home.start_miniupnpd(**protocol)
    assert on(other, theirs.renew) == Opening("open", "192.168.1.21", (home.public, 7777))
    opening = on(computer, ours.renew)
    assert home.mappings() == [7777] * 4
    assert (opening.state, opening.public[1] != 7777) == ("open", True)
    assert on(computer, ours.renew) == opening
    on(computer, ours.release)
    forwarded = home.run("nft list chain inet filter prerouting_miniupnpd")
    assert (forwarded.count("192.168.1.21"), forwarded.count("192.168.1.20")) == (2, 0)


def test_two_layers_of_nat_are_told_from_a_refusal(new_home, protocol):
    computer = (home := new_home(shared=True)).computer()
    home.start_miniupnpd(**protocol)
    sentence = Outcome(on(computer, leases().renew), NO_IPV6).sentence("port 7777")
    assert sentence.startswith("Your provider shares its address")
    assert "Let a friend host" in sentence
    assert home.mappings() == []


def test_workers_ports_are_all_mapped_under_their_own_numbers_or_none(
    new_home, no_upnp, monkeypatch
):
    monkeypatch.setattr("net.portmap.leases.OTHER_PORTS_TRIED", 0)
    home, ours, theirs = new_home(), leases([7777, 7778]), leases([7778])
    computer, other = home.computer(), home.computer(21)
    home.start_miniupnpd()
    on(other, theirs.renew)
    assert (on(computer, ours.renew).state, home.mappings()) == ("refused", [7778, 7778])
    on(other, theirs.release)
    assert (on(computer, ours.renew).state, home.mappings()) == ("open", [7777, 7777, 7778, 7778])


def test_a_lease_is_renewed_and_comes_back_after_the_router_restarts(new_home, tmp_path):
    computer, outcomes = (home := new_home()).computer(), []
    home.start_miniupnpd(pcp=False)

    async def rounds():
        reported = asyncio.Queue()
        keeping = asyncio.create_task(keep_open(EVERYWHERE, [7777], 4, reported.put_nowait))
        outcomes.extend([await reported.get(), await reported.get()])
        assert (tmp_path / "2.log").read_text().count("AddPortMapping: ext port 7777") == 4
        home.stop_miniupnpd()
        home.start_miniupnpd(pcp=False)
        outcomes.append(await reported.get())
        assert home.mappings() == [7777, 7777]
        keeping.cancel()
        await asyncio.wait([keeping])

    on(computer, rounds)
    assert ([each.is_open for each in outcomes], home.mappings()) == ([True] * 3, [])


@pytest.mark.parametrize("protocol", ["upnp", "pcp"], indirect=True)
def test_a_pinhole_is_renewed_in_place_and_closed(new_home, protocol):
    computer, ours = (home := new_home()).computer(ipv6=True), leases(family=IPV6)
    home.start_miniupnpd(**protocol)
    for _ in range(2):
        assert on(computer, ours.renew) == Opening("open", "3abc:2::20", ("3abc:2::20", 7777))
        assert home.mappings() == [7777, 7777]
    on(computer, ours.release)
    wait_for(lambda: not home.mappings())


def test_a_router_that_grants_only_permanent_leases_gets_them_back(new_home, monkeypatch):
    async def call(service, action, **arguments):
        if arguments.get("NewLeaseDuration"):
            raise UpnpActionError(error_code=725)
        return await real(service, action, **arguments)

    real = UpnpService.async_call_action
    monkeypatch.setattr(UpnpService, "async_call_action", call)
    computer, ours = (home := new_home()).computer(), leases()
    home.start_miniupnpd(pcp=False)
    assert (on(computer, ours.renew).state, home.mappings()) == ("open", [7777, 7777])
    on(computer, ours.release)
    assert home.mappings() == []


def test_without_a_router_to_ask(new_home, internet, cleanup, no_upnp):
    computer = new_home().computer()
    rented = Machine(cleanup).plug("eth0", internet, f"{INTERNET}.99/24")
    for machine, hosts, start in [
        (computer, EVERYWHERE, "No router answered. Turn on UPnP in yours, or forward"),
        (computer, ["127.0.0.1"], "The server is on no network"),
        (Machine(cleanup), EVERYWHERE, "The server is on no network"),
        (rented, EVERYWHERE, f"Open to the internet, at {INTERNET}.99:7777, if your firewall"),
    ]:
        opening = on(machine, leases(hosts=hosts).renew)
        assert Outcome(opening, NO_IPV6).sentence("port 7777").startswith(start)


def test_neighbours_are_on_the_home_network_and_are_not_its_router(new_home, internet, cleanup):
    with new_home().computer(ipv6=True):
        neighbours = Neighbours()
    inside = ["127.0.0.1", "::1", "192.168.1.9", "3abc:2::9", "fe80::9%eth0"]
    outside = ["192.168.1.1", "fe80::1%eth0", "192.168.2.9", "100.64.0.9", "3abc:3::9"]
    assert [each for each in inside + outside if each in neighbours] == inside
    with Machine(cleanup).plug("eth0", internet, f"{INTERNET}.99/24"):
        assert f"{INTERNET}.98" not in Neighbours()


def answer_datagrams(cleanup, machine, port, answer):
    """Answer up to 50 datagrams at a port, those to SSDP's group among them."""
    with machine:
        udp = cleanup.enter_context(socket.socket(type=socket.SOCK_DGRAM))
    udp.bind(("0.0.0.0", port))
    udp.settimeout(10)
    group = socket.inet_aton("239.255.255.250") + socket.inet_aton("192.168.1.1")
    udp.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, group)

    def serve():
        with suppress(OSError):
            for _ in range(50):
                request, sender = udp.recvfrom(2000)
                udp.sendto(answer(request), sender)

    Thread(target=serve, daemon=True).start()


def test_a_router_that_knows_only_nat_pmp_is_asked_in_it(new_home, cleanup, no_upnp):
    def answer(request):
        head = bytes([0, 0x80 | request[1], 0, request[0] != 0]) + bytes(4)
        return head + (request[4:12] if request[1] else socket.inet_aton(home.public))

    computer = (home := new_home()).computer()
    answer_datagrams(cleanup, home, pcp.PORT, answer)
    assert on(computer, leases().renew).public == (home.public, 7777)


@pytest.mark.parametrize("tail", [b"", b"\xff" * 2000], ids=["short", "long"])
def test_nonsense_from_a_router_is_a_refusal(new_home, cleanup, no_upnp, tail):
    def answer(request):
        return bytes([request[0], 0x80 | request[1], 0, 0]) + request[4:42] + tail

    computer = (home := new_home()).computer()
    answer_datagrams(cleanup, home, pcp.PORT, answer)
    assert on(computer, leases().renew).state in ("refused", "shared")


@pytest.mark.parametrize("manner", ["elsewhere", "redirect", "endless", "silent", "entities"])
def test_a_bad_description_is_no_router_and_leads_nowhere_else(
    new_home, cleanup, monkeypatch, manner
):
    class Router(BaseHTTPRequestHandler):
        def log_message(self, *_): ...

        def do_GET(self):
            with suppress(OSError):
                if manner == "silent":
                    self.rfile.read(1)
                self.send_response(302 if manner == "redirect" else 200)
                self.send_header("Location", "http://192.168.1.21:5000/")
                self.end_headers()
                self.wfile.write(b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>')
                for _ in range(100 * (manner == "endless")):
                    self.wfile.write(b" " * 65536)

    monkeypatch.setattr(upnp, "REQUEST_SECONDS", 0.2)
    monkeypatch.setattr(upnp, "SEARCH_WAIT", 0.1)
    computer = (home := new_home()).computer()
    with home.computer(21):
        bystander = cleanup.enter_context(socket.create_server(("192.168.1.21", 5000)))
    with home:
        http = cleanup.enter_context(HTTPServer(("192.168.1.1", 5000), Router))
    http.timeout = 5
    Thread(target=http.handle_request, daemon=True).start()
    location = f"http://192.168.1.{21 if manner == 'elsewhere' else 1}:5000/"
    found = f"HTTP/1.1 200 OK\r\nST: {upnp.DEVICE}\r\nLOCATION: {location}\r\n\r\n".encode()
    answer_datagrams(cleanup, home, 1900, lambda request: found)
    assert on(computer, leases().renew).state == "no_router"
    bystander.setblocking(False)
    with pytest.raises(BlockingIOError):
        bystander.accept()


def test_serve_opens_its_port_and_gives_it_back_even_when_killed(new_home, tmp_path):
    home, friend = new_home(), new_home().computer(30)
    computer = home.computer()
    home.start_miniupnpd()
    command = [sys.executable, "-c", "from games.cli import main; main()", "serve", "--open-port"]
    options = ["--game", "pong", "--data", tmp_path]
    with computer:
        serving = subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True)
    (watchdog := Timer(120, serving.kill)).start()
    with serving:
        try:
            assert f"Open to the internet, at {home.public}:7777.\n" in serving.stdout
            invite = Address.parse(next(serving.stdout) + next(serving.stdout))
            assert home.mappings() == [7777, 7777]
            with friend, closing(Client(PONG, invite, folder=tmp_path)) as client:
                client.quick_match()
                poll_until(lambda: client.room, client, seconds=60)
                sealing(client)
        finally:
            watchdog.cancel()
            serving.kill()
    wait_for(lambda: not home.mappings())
