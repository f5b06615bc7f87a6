"""Hoops: two against two, first to 11.

Its systems are in `systems.basketball`, which defines the terms of the sport. This package holds
their tuning, the schedule, the bots and the view. A *seat* is one source of input, and moves one
of the four *players*; a person who switches team keeps their seat and gets another player.
"""

from games.hoops.characters import Pick
from games.hoops.game import HOOPS
from systems.basketball.components import Tally

__all__ = ["HOOPS", "Pick", "Tally"]
