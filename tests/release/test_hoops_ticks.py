"""From the same state, a tick of Hoops does what it did in the release, within rounding."""

from collections import Counter

import numpy as np

from ecs import load_world
from games.hoops import HOOPS
from tests.release import hoops_ticks

MATCHES, TICKS, EVERY = 120, 600, 30
ROUNDING = 1e-3


def test_single_ticks_and_the_bots_choices_are_the_released_ones(released, tmp_path):
    released.python(hoops_ticks.__file__, tmp_path, MATCHES, TICKS, EVERY)
    events, bots_differ = Counter(), []
    for saved in tmp_path.glob("*.bcw"):
        with np.load(saved.with_suffix(".inputs.npz")) as pressed:
            today = hoops_ticks.outcome(load_world(saved, HOOPS), HOOPS.input(**pressed))
        with np.load(saved.with_suffix(".npz")) as then:
            for name, column in then.items():
                if "HoopsInput" in name:
                    bots_differ.append(today[name] != column)
                else:
                    np.testing.assert_allclose(today[name], column, atol=ROUNDING, err_msg=name)
                events[name] += column.any()
    assert all(events[f"event {kind.__name__}"] for kind in hoops_ticks.EVENTS)
    # Now and then a distance lies on a bot's threshold, and rounding decides the side.
    assert np.mean(bots_differ) < 1e-4
