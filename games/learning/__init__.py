"""Any game as an environment for reinforcement learning. It needs the extra named `learning`.

A *learner* is a seat whose actions come from outside. A *step* plays one action for `repeat` ticks,
and an *episode* is a match up to its result or its time limit. `Episodes` plays many in one world,
each in a fixed *slot*, and the two environments put Gymnasium's and PettingZoo's faces on it.
"""

from games.learning.parallel import ParallelEnv
from games.learning.vector import VectorEnv

__all__ = ["ParallelEnv", "VectorEnv"]
