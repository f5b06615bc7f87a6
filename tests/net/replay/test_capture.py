"""Rows wait as changes from earlier ones, and must come out as they went in."""

from typing import Annotated

import numpy as np
import pytest

from ecs import U8, Component, Member
from ecs.internal import MemoryBudget
from games.pong import PONG
from net.replay import sheets
from net.replay.capture import Capture


@pytest.mark.parametrize("width", [1, 7, 8, 56, 57, 64, 300])
def test_rows_that_come_go_and_change_are_taken_whole(width):
    class Blob(Component):
        data: Annotated[U8, width]

    random, world = np.random.default_rng(width), PONG.new_world()
    capture, blobs = Capture(PONG, world), []
    truth = {match: [] for match in PONG.open(world, range(3)).tolist()}
    for match in truth:
        capture.start(match)
    compared = 0
    for _ in range(200):
        for match in random.choice(list(truth), random.integers(3)).tolist():
            blobs.append(world.spawn(Blob(data=random.integers(2, size=width)), match=match))
        for _ in range(min(len(blobs), random.choice([0, 1, 99], p=[0.5, 0.48, 0.02]))):
            world.despawn(blobs.pop(random.integers(len(blobs))))
        rows = {match: np.zeros((0, width), np.uint8) for match in truth}
        for blob, member in world.query(Blob, Member):
            blob.data[random.random(blob.data.shape) < 0.03] += 1
            rows = {match: blob.data[member.match == row] for row, match in enumerate(truth)}
        capture.add(PONG.blank_inputs(world))
        for match, ticks in truth.items():
            ticks.append(rows[match])
            if random.random() < 0.1:
                taken = [each for each in capture.take(match).tables if "Blob" in each.components]
                assert len(taken) == any(map(len, ticks))
                for sheet in taken:
                    found = sheets.read(sheet, {"Blob": Blob}, MemoryBudget(2**20))[Blob]["data"]
                    assert sheet.rows == [len(each) for each in ticks]
                    np.testing.assert_array_equal(found, np.concatenate(ticks))
                    compared += len(found)
                ticks.clear()
    assert compared > 1000
