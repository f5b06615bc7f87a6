"""Any game as an environment for reinforcement learning. It needs the extra named `learning`.

A *learner* is a seat whose actions come from outside. A *step* plays one action for `repeat` ticks,
and an *episode* is a match up to its result or its time limit. `Episodes` plays many, each in a
fixed *slot*, and the environments put Gymnasium's and PettingZoo's faces on it.

Importing this package gives each installed game an id for `gymnasium.make`.
"""

from games.learning.parallel import ParallelEnv
from games.learning.registry import register, register_installed
from games.learning.single import Env
from games.learning.vector import VectorEnv

__all__ = ["Env", "ParallelEnv", "VectorEnv", "register"]

register_installed()
