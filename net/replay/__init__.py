"""Replays: a match's seed, settings, inputs and checksums, and a track of its state to watch.

The inputs prove the match under the rules that it was played by. The track shows it under any.
"""

from net.replay.blocks import SUFFIX, ReplayError
from net.replay.reader import Replay
from net.replay.recorder import Recorder, file_name

__all__ = ["SUFFIX", "Recorder", "Replay", "ReplayError", "file_name"]
