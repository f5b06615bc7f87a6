import random

import pytest

from games.hoops import HOOPS
from render.input.bindings import resolve
from render.input.pad import MOVES

ESDF = {"up": ["E"], "left": ["S"], "down": ["D"], "right": ["F"]}


@pytest.fixture
def actions():
    return (*MOVES, *HOOPS.view().actions)


def test_the_left_person_keeps_their_movement_and_its_old_keys_go_to_what_it_displaced(actions):
    bound = resolve(actions, {"hoops": ESDF}, "hoops", shared=True)
    left = {name: keys for (side, name), keys in bound.items() if side == "/left"}
    assert left.items() >= (ESDF | {"shoot": ["W"], "fake": ["A"], "throw": ["G"]}).items()


@pytest.mark.parametrize("shared", [False, True])
def test_whatever_is_stored_each_action_has_a_key_and_no_key_does_two_things(actions, shared):
    luck, keys = random.Random(1), [*"WASDEFGTLMPIJK", "UP", "LEFT", "SPACE", "PERIOD"]
    for _ in range(300):
        stored = {
            name: {each.name: [luck.choice(keys)] for each in actions if luck.random() < 0.4}
            for name in ("hoops", "hoops/left", "hoops/right")
        }
        bound = resolve(actions, stored, "hoops", shared=shared).values()
        used = [key for each in bound for key in each]
        assert len(used) == len(set(used))
        assert all(bound)
