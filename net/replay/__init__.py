"""Replays: a match's seed, settings, inputs and checksums, and a track of its state to watch.

The inputs prove the match under the rules that it was played by. The track shows it under any.
"""

from net.replay.blocks import SUFFIX as SUFFIX
from net.replay.blocks import ReplayError as ReplayError
from net.replay.reader import Replay as Replay
from net.replay.recorder import Recorder as Recorder
from net.replay.recorder import file_name as file_name

__all__: list[str] = []  # Replays are public as a command and a format, and not yet as an API.
