"""Feeds a mixer to the system's sound device through miniaudio, or else to a silent one."""

import sys
import weakref
from collections.abc import Generator
from pathlib import Path

from render.audio.mixer import Mixer
from render.synth import RATE

PERIOD_MS, PERIODS = 15, 3
FRAME_BYTES = 8


class Device:
    """The sound device, which plays a mixer from its creation until `close`."""

    def __init__(self, mixer: Mixer) -> None:
        from miniaudio import Backend, MiniaudioError, PlaybackDevice, SampleFormat

        backends = []
        if sys.platform == "linux":  # With no card, ALSA would print forty lines of complaint.
            backends = [Backend.PULSEAUDIO, *[Backend.ALSA] * any(Path("/dev/snd").glob("pcm*p"))]
        form = SampleFormat.FLOAT32, 2, RATE, PERIOD_MS, None, PERIODS
        try:
            device = PlaybackDevice(*form, backends)
            device.start(_feed(mixer))
        except MiniaudioError:
            device = PlaybackDevice(*form, [Backend.NULL])
            device.start(_feed(mixer))
        self.close = weakref.finalize(self, device.close)


def _feed(mixer: Mixer) -> Generator[bytes, int, None]:
    """Return a started generator that is sent a number of frames, and yields their bytes."""

    def feed() -> Generator[bytes, int, None]:
        ready, wanted = b"", 0
        while True:
            while len(ready) < wanted:
                ready += mixer.mix().tobytes()
            sent, ready = ready[:wanted], ready[wanted:]
            wanted = FRAME_BYTES * (yield sent)

    started = feed()
    next(started)
    return started
