"""Any bytes give a message or a clean refusal, and what is encoded comes back the same."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack

from ecs import F64, I16, I64, U8, U64, Bool, Input, held, one_shot, summed
from games.hoops import HOOPS
from net import NetError
from net.errors import MismatchError, WireError
from net.native import ffi, lib
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.protocol.state import StateDecoder, encode_state
from net.protocol.stats import LossTracker
from net.rollback.deltas import DeltaCodec
from tests.ecs import nests
from tests.net.tally import TALLY

quick = settings(max_examples=150, deadline=None, derandomize=True)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats()
    | st.text()
    | st.binary(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=6,
)
TAGGED = st.builds(
    lambda tag, rest: msgpack.encode([tag, *rest]), st.integers(0, 44), st.lists(VALUES, max_size=5)
)
SAMPLES = [
    wire.Hello(1, "hoops", 1, 7, "digest", "Ada", b"pw", "token", 2),
    wire.Inputs(1, 2, 3, 4, b"controls"),
    wire.Confirmed(1, 2, 3, 1, b"deltas", 5, 6, -7, 8, 9, 10),
    wire.Rooms([wire.Listing("ABCDE", ["Ada", ""], 1)]),
]


def damaged(data):
    edits = st.lists(
        st.tuples(st.integers(0, len(data) - 1), st.integers(0, 255)), min_size=1, max_size=3
    )
    return st.builds(lambda each: bytes(dict(each).get(i, b) for i, b in enumerate(data)), edits)


@settings(quick, max_examples=400)
@given(st.binary() | TAGGED | st.one_of([damaged(wire.encode(each)) for each in SAMPLES]))
def test_any_bytes_give_a_message_or_a_clean_refusal(data):
    for decoder in (wire.GREETING, wire.FROM_CLIENT, wire.FROM_SERVER):
        with suppress(WireError):
            message = wire.decode(decoder, data)
            assert type(message) in (get_args(decoder.type) or [decoder.type])
            assert wire.decode(decoder, wire.encode(message)) == message


@pytest.mark.parametrize(
    "data",
    [b"\x93\x09\x01" + b"\x91" * 100_000, b"\x92\x26\xdd\xff\xff\xff\xff", b"\x92\x07\xa1\xff"],
    ids=["nesting", "a huge length", "bad UTF-8"],
)
def test_known_traps_of_messagepack_are_refused(data):
    for decoder in (wire.FROM_CLIENT, wire.FROM_SERVER):
        with pytest.raises(WireError):
            wire.decode(decoder, data)


def test_the_greeting_and_the_farewell_keep_their_bytes_for_ever():
    assert wire.encode(SAMPLES[0])[1:3] == b"\x00\x01"
    assert wire.encode(wire.Bye("no", False)) == b"\x93\x20\xa2no\xc2"


class Odd(Input):
    flag: Bool = held(0, 1)
    down: I16 = held(-1, 0)
    wide: I16 = summed(-30000, 30000)
    huge: I64 = held(-(2**63), 2**63 - 1)
    vast: U64 = held(0, 2**63 - 1)
    pick: U8 = one_shot(5)
    fine: F64 = held(-1, 1)


LAYOUT = InputLayout(replace(TALLY, input=Odd, seats=2))
CODEC = DeltaCodec(LAYOUT)
WORD = st.just(0) | st.integers(0, 2**32 - 1)
CONTROLS = [
    st.just(0) | (st.floats if field.dtype.kind == "f" else st.integers)(*field.within)
    for field in LAYOUT.controls
]
RECORD = st.tuples(WORD, WORD, *CONTROLS)


def encode_delta(before, records):
    delta = ffi.new("uint8_t[]", wire.DATAGRAM_PAYLOAD)
    return bytes(ffi.buffer(delta, lib.bn_encode_delta(CODEC.c_layout, before, records, delta)))


@settings(quick, max_examples=60)
@given(st.lists(st.lists(RECORD, min_size=4, max_size=4), min_size=2, max_size=5))
def test_deltas_carry_every_value_of_every_kind_of_control(ticks):
    records = np.array(ticks, LAYOUT.dtype).reshape(-1, 2, 2)
    for room in range(2):
        deltas = [encode_delta(*pair) for pair in pairwise(r.tobytes() for r in records[:, room])]
        data = b"".join(reversed(deltas))
        decoded = CODEC.decode(data, len(deltas), len(deltas), records[0, room].tobytes())
        assert [frame.records for frame in decoded] == [r.tobytes() for r in records[1:, room]]


@quick
@given(st.binary(max_size=120), st.integers(1, 30), st.integers(1, 4) | st.just(2**61))
def test_any_bytes_give_deltas_in_range_or_a_clean_refusal(data, last, count):
    with suppress(WireError):
        for frame in CODEC.decode(data, last + count, count, bytes(2 * LAYOUT.dtype.itemsize)):
            LAYOUT.inputs(np.frombuffer(frame.records, LAYOUT.dtype)).check()


@quick
@given(RECORD)
def test_repeating_bytes_is_repeating_the_input(record):
    records = np.array([record] * 2, LAYOUT.dtype)
    repeated = np.frombuffer(LAYOUT.repeated(records.tobytes()), LAYOUT.dtype)
    for name, values in vars(LAYOUT.inputs(records).repeated()).items():
        assert (repeated[name] == values).all()


def test_loss_counts_missing_packets_but_not_overtaken_or_doubled_ones():
    losses = LossTracker()
    for sequence in [5, 7, 6, 6, 10, 11, 11, 12, 13, 15]:
        losses.add(sequence)
    assert losses.lost_percent == 2


def played(game, ticks):
    world, bots = game.new_world(), game.new_bots()
    _, match = game.open(world, [1, 2]).tolist()
    for _ in range(ticks):
        game.step_offline(world, bots)
    return world, match


@pytest.mark.parametrize("game", [TALLY, HOOPS, nests.GAME], ids=lambda game: game.name)
def test_a_state_crosses_the_wire_whole_on_every_tick(game):
    (world, match), bots, decoder = played(game, 0), game.new_bots(), StateDecoder(game)
    for tick in range(1, 121):
        game.step_offline(world, bots)
        other = game.new_world()
        copy = other.matches.adopt(decoder.decode(encode_state(world.matches.export(match)), tick))
        assert other.matches.checksum(copy) == world.matches.checksum(match)


WORLD, MATCH = played(TALLY, 4)
STATE = encode_state(WORLD.matches.export(MATCH))
DECODER = StateDecoder(TALLY)


@settings(quick, max_examples=400)
@given(damaged(STATE) | st.binary())
def test_a_damaged_state_is_a_valid_match_or_a_clean_refusal(data):
    with suppress(WireError, MismatchError):
        world = TALLY.new_world()
        world.matches.adopt(DECODER.decode(data, 4))
        world.validate()


def table_of(state, name):
    return next(table for table in state[1] if name in table[1])


FORGERIES = {
    "'Popen', which is unknown to your tally": lambda s: table_of(s, "Walker")[1].update(Popen={}),
    "Entity is out of place": lambda s: table_of(s, "Match")[1].update(Entity={"id": bytes(8)}),
    "other fields": lambda s: table_of(s, "Walker")[1]["Walker"].pop("x"),
    "has other fields": lambda s: table_of(s, "Walker").__setitem__(0, 2**61),
    "without members": lambda s: table_of(s, "Walker")[1].pop("Member"),
    "one match at tick 4": lambda s: table_of(s, "Match")[1]["Match"].update(tick=bytes(8)),
    "corrupt": lambda s: s[1].append(table_of(s, "Match")),
    "serial": lambda s: s[1].append(table_of(s, "Walker")),
    "your map differs": lambda s: s.__setitem__(0, 1),
    "seats|does not fit": lambda s: s[1].remove(table_of(s, "Controls")),
    "Walker has other": lambda s: s[2].extend([["Walker", 0, 4_000_000, {}]] * 200),
    "malformed": lambda s: s[1].extend([[1, {}]] * 20_000),
    "out of place": lambda s: s[2].append(["Hot", 0, 1, {}]),
}


@pytest.mark.parametrize("cause", FORGERIES)
def test_a_state_that_is_not_of_this_game_is_refused_by_name(cause):
    state = msgpack.decode(STATE)
    FORGERIES[cause](state)
    with pytest.raises((WireError, MismatchError), match=cause):
        DECODER.decode(msgpack.encode(state), 4)


def test_a_game_whose_tick_cannot_fit_a_packet_is_refused():
    with pytest.raises(NetError, match="a packet holds 960"):
        DeltaCodec(InputLayout(replace(TALLY, seats=100)))
