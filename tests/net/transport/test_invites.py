"""Invites as they come out of a chat, and a guest who tries all of an invite's addresses."""

import socket
import textwrap
from dataclasses import replace
from ipaddress import ip_interface

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from net import Address, Client, NetError, Server
from net.transport import invite_code, ports
from tests.net.loopback import sealing, settled
from tests.net.tally import TALLY

OLD = Address("192.168.1.20", 7777, "QK7TD", "3f9a" * 16)
OTHERS = (("203.0.113.9", 7777), ("2001:db8::7", 7777))
NEW = Address("192.168.1.20", 7777, "QK7TD", "3f9a" * 8, OTHERS, b"eight by")
SEEDED = settings(derandomize=True, deadline=None, max_examples=60)


@pytest.mark.parametrize("address", [OLD, replace(OLD, host="fd00::2", room=None), NEW])
@pytest.mark.parametrize(
    "chat",
    [
        "{}.".format,
        "Join me at {}, and be quick!".format,
        "[20:15] Ann: `{}`\r\n[20:16] Bo: ok".format,
        "<{}>".format,
        lambda text: f"Here:\n{textwrap.fill(text, 24)}\ncome at 8",
        lambda text: f"{text.replace('2', '3', 1)} was old. Take {text}",
    ],
)
def test_an_invite_is_found_in_a_chat(address, chat):
    assert Address.parse(chat(str(address))) == address


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("192.168.1.20.", "192.168.1.20:7777"),
        ("example.org:7000.", "example.org:7000"),
        ("Others can join at 192.168.1.20:7777/QK7TD.", "192.168.1.20:7777/QK7TD"),
        ("invite1.example.org", "invite1.example.org:7777"),
        ("fd00::", "[fd00::]:7777"),
    ],
)
def test_an_address_with_no_fingerprint_may_end_a_sentence(text, written):
    assert str(Address.parse(text)) == written


def test_an_invite_with_three_addresses_is_one_short_word():
    assert str(NEW).isalnum()
    assert len(str(NEW)) <= 120
    assert Address.parse("> " + textwrap.fill(str(NEW), 30).replace("\n", "\n> ")) == NEW
    assert Address.parse(str(NEW).upper()) == NEW
    assert "eight" not in repr(NEW)


def test_a_damaged_invite_is_refused_and_never_read_without_its_fingerprint():
    new, old = str(NEW), str(OLD)
    mistyped = [new[:at] + "ab"[new[at] == "a"] + new[at + 1 :] for at in range(11, len(new) - 1)]
    for text in [*mistyped, *(new[:at] for at in range(20, len(new) - 1))]:
        with pytest.raises(NetError, match="copy it whole"):
            Address.parse(text)
    for text in (old[:-1], f"see {old[:-1]}", f"see {old}0", f"http://{OLD.endpoint}/QK7TD"):
        with pytest.raises(NetError):
            Address.parse(text)


@SEEDED
@given(
    st.lists(
        st.tuples(st.ip_addresses().map(str) | st.just("bücher.example"), st.integers(1, 65535)),
        min_size=1,
        max_size=12,
    )
)
def test_any_addresses_come_back(endpoints):
    address = replace(NEW, others=()).also_at(endpoints)
    assert Address.parse(str(address)) == address


@SEEDED
@given(st.lists(st.tuples(st.sampled_from([*range(7), 128, 130]), st.binary(max_size=5))))
def test_any_fields_under_a_right_checksum_are_read_or_refused(fields):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(invite_code, "_fields", lambda _: fields)
        text = str(NEW) + " " + "a" * 12
    try:
        assert Address.parse(text).port > 0
    except NetError as error:
        assert "\n" not in str(error)  # noqa: PT017


def test_only_the_right_server_of_an_invite_is_greeted_and_none_is_pinned(tmp_path):
    def serve(name):
        return Server([TALLY], hosts=["127.0.0.1"], port=0, folder=tmp_path / name).start()

    with serve("a") as wrong, serve("b") as right, socket.create_server(("127.0.0.1", 0)) as mute:
        decoys = Address(*mute.getsockname(), None, right.fingerprint)
        decoys = decoys.also_at([("127.0.0.1", wrong.port)])
        invite = str(decoys.also_at([("127.0.0.1", right.port)]))
        with Client(TALLY, invite, folder=tmp_path) as client:
            sealing(client)
            assert (wrong.guests, right.guests) == (0, 1)
        mute.close()
        failed = settled(Client(TALLY, decoys, folder=tmp_path))
        assert (failed.status, wrong.guests) == ("closed", 0)
        assert "The host has probably stopped" in failed.advice
    assert not (tmp_path / "known_servers.json").exists()


def test_without_an_option_for_it_a_temporary_ipv6_address_is_passed_over(monkeypatch):
    """Windows has no such option, and lists only the lasting address with its network."""

    class Probe(socket.socket):
        def connect(self, address): ...
        def getsockname(self):
            return "2a00::5eed", 0

    monkeypatch.setattr(ports, "_STABLE_SOURCE", None)
    monkeypatch.setattr(
        ports, "own_addresses", lambda: map(ip_interface, ["10.0.0.2/8", "2a00::7/64"])
    )
    monkeypatch.setattr(socket, "socket", lambda *_: Probe())
    assert ports.internet_source(socket.AF_INET6) == "2a00::7"
