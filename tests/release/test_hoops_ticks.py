"""From the same state, a tick of Hoops does what it did in the release, within rounding.

Two things are meant to differ: a switch of team waits for a dead ball, and a person's teammate no
longer plays better at the hard level.
"""

from collections import Counter

import numpy as np

from ecs import PERSON, load_world
from games.hoops import HOOPS
from systems.basketball.components import Player
from tests.release import hoops_ticks

MATCHES, TICKS, EVERY = 120, 600, 30
ROUNDING = 1e-3


def test_single_ticks_and_the_bots_choices_are_the_released_ones(released, tmp_path):
    released.python(hoops_ticks.__file__, tmp_path, MATCHES, TICKS, EVERY)
    events, bots_differ = Counter(), []
    for saved in tmp_path.glob("*.bcw"):
        with np.load(saved.with_suffix(".inputs.npz")) as pressed:
            world, inputs = load_world(saved, HOOPS), HOOPS.input(**pressed)
        (player,) = world.grid(Player)
        no_switch = ~(player.switch_wait | inputs.switch).any(axis=1)
        no_person = (player.occupant < PERSON).all(axis=1)
        today = hoops_ticks.outcome(world, inputs)
        with np.load(saved.with_suffix(".npz")) as then:
            for name, column in then.items():
                rows = no_person if name.startswith("hard") else no_switch
                now, before = today[name][rows], column[rows]
                if "HoopsInput" in name:
                    bots_differ += (now != before).ravel().tolist()
                else:
                    np.testing.assert_allclose(now, before, atol=ROUNDING, err_msg=name)
                events[name] += column.any()
    assert all(
        times for name, times in events.items() if name.startswith("event ") and "." not in name
    )
    # Now and then a distance lies on a bot's threshold, and rounding decides the side.
    assert np.mean(bots_differ) < 1e-4
