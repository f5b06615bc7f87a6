"""Saved worlds. The sample is built from this file's own components, and is never rewritten."""

import json
import os
import struct
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
from msgspec import to_builtins

from ecs import (
    F32,
    F64,
    I8,
    I16,
    I64,
    U8,
    U64,
    Bool,
    Component,
    EcsError,
    Event,
    Id,
    Member,
    Prefab,
    SaveError,
    Schedule,
    Vec2,
    Vec3,
    World,
    changed,
    default,
    load_world,
    save_world,
    system,
)
from ecs.saving.container import file_parts, read_file
from tests.ecs import nests
from tests.ecs.tiny import Coin, opened, play

SAMPLE = Path(__file__).parent / "samples" / "world-1.bcw"
SAMPLE_CHECKSUMS = (0xD28005AA2267C2C3, 0xC658D08E507B417D)  # As loaded, and three ticks later.


class Crate(Component):
    small: U8
    place: Vec2
    weight: F64
    serial_number: U64
    open: Bool
    slots: Annotated[I16, (3, 2)]


class Heavy(Component): ...


class Pointer(Component):
    at: Id


class Wind(Component):
    speed: F32


class Creak(Event):
    loudness: I8


CLASSES = (Crate, Heavy, Pointer, Wind, Creak)


@system(writes=[Crate, Creak], watches=[Crate])
def drift(world):
    for crate, moved, member in world.query(Crate, changed(Crate), Member):
        crate.place += world.resource(Wind).speed + world.events(Creak).loudness.sum()
        crate.small += moved
        world.emit(Creak(match=member.match, loudness=1))
    world.commands.spawn(Pointer())


def sample_world():
    """A world with some of everything that a file holds."""
    world = World()
    world.add_resource(Wind(speed=0.5))
    matches = world.matches.open([7, 2**64 - 1])
    crate = Crate(small=3, weight=0.1, serial_number=2**63 + 1, open=True, slots=[[1, -2]] * 3)
    stack = Prefab(crate, children=[Prefab(crate, Heavy())])
    stack.spawn(world, 2, match=matches)
    world.despawn(world.spawn_batch(5, Pointer(at=matches[0]))[1:])
    Schedule(drift).run(world)
    stack.queue(world, match=matches[1])
    world.commands.add(matches[0], Heavy())
    return world


def future(world):
    for _ in range(3):
        Schedule(drift).run(world)
    return world.checksum()


def redeclared(kind, defaults=None, **hints):
    """Return the classes, with other fields for one. A field whose type is None is gone."""
    fields = {n: hint for n, hint in (kind.__annotations__ | hints).items() if hint is not None}
    new = type(kind.__name__, kind.__bases__, {"__annotations__": fields, **(defaults or {})})
    return new, [new if each is kind else each for each in CLASSES]


@pytest.fixture
def path(tmp_path):
    save_world(sample_world(), tmp_path / "world.bcw")
    return tmp_path / "world.bcw"


def refusal(path, *classes, **options):
    with pytest.raises(SaveError) as caught:
        load_world(path, *(classes or CLASSES), **options)
    assert str(caught.value).startswith(f"{path}: ")
    assert "\n" not in str(caught.value)
    return str(caught.value).removeprefix(f"{path}: ")


def test_the_sample_of_version_1_opens_with_its_past_and_its_future():
    world = load_world(SAMPLE, *CLASSES)
    assert (world.checksum(), future(world)) == SAMPLE_CHECKSUMS


def test_a_loaded_world_has_the_same_checksum_and_future(path):
    world, loaded = sample_world(), load_world(str(path), *CLASSES)
    assert loaded.checksum() == world.checksum()
    assert future(loaded) == future(world)


def test_an_empty_world_is_saved(path):
    save_world(World(), path)
    assert load_world(path).checksum() == World().checksum()


def test_a_game_stands_for_its_classes(path):
    world, _ = opened([1, 2], nests.GAME)
    play(world, 15, nests.GAME)
    save_world(world, path)
    loaded = load_world(path, nests.GAME, Coin)
    for each in (world, loaded):
        play(each, 15, nests.GAME)
    assert loaded.checksum() == world.checksum()


def test_a_component_that_has_gained_a_field_keeps_every_old_value(path):
    newer, classes = redeclared(Crate, {"colour": default((1, 2, 3))}, colour=Vec3, small=I64)
    world, old = load_world(path, *classes), sample_world()
    for each in (world, old):
        each.flush()
    for (now,), (then,) in zip(world.query(newer), old.query(Crate), strict=True):
        assert (now.colour == (1, 2, 3)).all()
        assert all(np.array_equal(getattr(now, name), was) for name, was in vars(then).items())


def test_a_gained_field_is_no_change_to_a_watcher(path):
    newer, classes = redeclared(Crate, {"colour": 5}, colour=U8)
    world, masks = load_world(path, *classes), []
    watch = system(watches=[newer])(lambda world: masks.extend(world.query(changed(newer))))
    Schedule(watch).run(world)
    assert [mask.tolist() for (mask,) in masks] == [[False, False]] * 2


def test_a_tag_and_an_event_can_gain_a_field(path):
    heavy, classes = redeclared(Heavy, {"tons": 4}, tons=U8)
    assert [h.tons.tolist() for (h,) in load_world(path, *classes).query(heavy)] == [[4, 4]]
    creak, classes = redeclared(Creak, {"pitch": 9}, pitch=U8)
    assert load_world(path, *classes).events(creak).pitch.tolist() == [9] * 4


def test_nothing_is_dropped_unless_asked(path):
    newer, classes = redeclared(Crate, weight=None)
    assert "field 'weight' of Crate" in refusal(path, *classes)
    assert "component 'Pointer'" in refusal(path, Crate, Heavy, Wind, Creak)
    world = load_world(path, newer, lossy=True)
    assert (len(world), world.query(newer).count()) == (len(sample_world()), 4)


@pytest.mark.parametrize("change", [{"place": Vec3}, {"weight": F32}, {"serial_number": I64}])
def test_a_field_that_cannot_hold_its_old_values_is_named(path, change):
    assert f"Crate.{next(iter(change))} was saved" in refusal(path, *redeclared(Crate, **change)[1])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "not a saved world"),
        (lambda data: b"\x89PNG" + data, "not a saved world"),
        (lambda data: data[:20], "damaged"),
        (lambda data: data[:-1], "damaged"),
        (lambda data: data + b"\0", "damaged"),
        (lambda data: data[:8] + struct.pack("<I", 2) + data[12:], "saved in format 2 by a newer"),
        (lambda data: data[:16] + b"\xff" * 8 + data[24:], "damaged"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_cause(path, spoil, cause):
    path.write_bytes(spoil(path.read_bytes()))
    assert refusal(path).startswith(cause)


def test_any_flipped_bit_is_noticed(path):
    data = path.read_bytes()
    for place in [*range(40), *range(40, len(data), 61)]:
        path.write_bytes(data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :])
        assert refusal(path)


def test_a_missing_file_a_folder_and_an_oversized_file_are_named(path):
    with pytest.raises(FileNotFoundError) as missing:  # Each system has its own words.
        path.with_name("none").stat()
    assert refusal(path.with_name("none")) == missing.value.strerror
    assert refusal(path.parent) == "not a regular file"
    assert refusal(path, limit=100).startswith("too large")
    os.truncate(path, 2**30 + 1)
    assert refusal(path).startswith("too large")


def spoilt(node):
    """Yield copies of an outline, each with one part wrong."""
    yield from (None, -1, 2**70, "x", [], {})
    for key in node if isinstance(node, dict) else range(len(node)) if type(node) is list else ():
        for wrong in spoilt(node[key]):
            copy = node.copy()
            copy[key] = wrong
            yield copy


def test_a_wrong_file_with_a_right_checksum_is_refused_or_sound(path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda file: None)
    outline, data = read_file(path, 2**20)
    generator = np.random.default_rng(0)
    cases = [
        (wrong, bytes(data))
        for wrong in list(spoilt(json.loads(json.dumps(to_builtins(outline)))))[::7]
    ]
    for _ in range(200):
        bad = bytearray(data)
        bad[generator.integers(len(bad))] = generator.integers(256)
        cases.append((outline, bytes(bad)))
    refused = 0
    for wrong, arrays in cases:
        path.write_bytes(b"".join(file_parts(wrong, [arrays], 2**20)))
        try:
            world = load_world(path, *CLASSES)
        except SaveError:
            refused += 1
        else:
            world.flush()
            world.validate()
    assert len(cases) // 2 < refused < len(cases)


def test_the_sample_is_saved_again_whole_and_then_byte_for_byte(path):
    save_world(load_world(SAMPLE, *CLASSES), path)
    again, first = load_world(path, *CLASSES), path.read_bytes()
    assert again.checksum() == load_world(SAMPLE, *CLASSES).checksum()
    save_world(again, path)
    assert path.read_bytes() == first


@pytest.mark.parametrize("shape", [(4_000_000,), (4_000_000, 0), (0, 2**39, 2**39)])
def test_rows_that_a_file_claims_without_their_bytes_are_refused(path, shape):
    outline, data = read_file(path, 2**20)
    outline.events[0].event.fields["match"].shape = shape
    path.write_bytes(b"".join(file_parts(outline, [data], 2**20)))
    assert refusal(path) == "damaged: the column 'match' has the wrong size"


@pytest.mark.parametrize("place", ["table", "command"])
def test_rows_of_defaults_count_toward_the_limit(path, place):
    world = World()
    (world if place == "table" else world.commands).spawn_batch(20_000, Heavy())
    save_world(world, path)
    _, classes = redeclared(Heavy, mural=Annotated[F32, 1000])
    assert refusal(path, *classes, limit=2**20).startswith("too large: its rows would take")


def test_a_failed_save_leaves_the_old_file_and_nothing_else(path, monkeypatch):
    def disk_full(file):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    with pytest.raises(SaveError, match="too large"):
        save_world(sample_world(), path, limit=100)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(SaveError, match=r"world\.bcw: No space left"):
        save_world(World(), path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_a_system_cannot_save(path):
    with pytest.raises(EcsError, match="between ticks"):
        Schedule(system()(lambda world: save_world(world, path))).run(World())
