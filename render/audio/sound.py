"""Where samples come from: a file that miniaudio decodes, or a function."""

import sys
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import islice

import numpy as np

from ecs import Array, EcsError
from render.synth import RATE
from systems.assets import AssetError, FileName, beside_caller, reading

CHUNK = RATE // 4
KEPT_SECONDS = 10
"""A sound up to this long is decoded once. A longer one is decoded as it plays."""
Chunks = Callable[[], Iterator[Array]]
"""A function that yields a sound from its start, in float32 arrays of left and right at `RATE`."""


class Sound:
    """A WAV, Ogg Vorbis, MP3 or FLAC file. A relative name is beside the calling module."""

    def __init__(self, file: FileName) -> None:
        self.path = beside_caller(file)

    @cached_property
    def _chunks(self) -> Chunks:
        with reading(self.path, "a sound"):
            encoded, most = self.path.read_bytes(), KEPT_SECONDS * RATE // CHUNK
            start = list(islice(self._decode(encoded), most + 1))
        if not start:
            raise AssetError(f"{self.path} has no samples")
        return (lambda: self._stream(encoded)) if len(start) > most else start.__iter__

    def _decode(self, encoded: bytes) -> Iterator[Array]:
        import miniaudio

        try:
            for chunk in miniaudio.stream_memory(
                encoded, miniaudio.SampleFormat.FLOAT32, 2, RATE, CHUNK
            ):
                yield np.frombuffer(chunk, np.float32).reshape(-1, 2)
        except miniaudio.DecodeError:
            kinds = "WAV, Ogg Vorbis, MP3 or FLAC"
            raise AssetError(f"{self.path} is damaged, or is not {kinds}") from None

    def _stream(self, encoded: bytes) -> Iterator[Array]:
        """Decode on the device's thread. Errors are only printed, since one would end all sound."""
        try:
            yield from self._decode(encoded)
        except AssetError as error:
            print(f"backcourt: {error}", file=sys.stderr)


AnySound = Sound | Callable[[], Array]


def chunks_of(sound: AnySound) -> Chunks:
    if isinstance(sound, Sound):
        return sound._chunks
    if not callable(sound):
        raise EcsError(f'play a Sound, such as Sound("shot.wav"), or a function, not {sound!r:.60}')
    return _synthesised(sound)


@cache
def _synthesised(make: Callable[[], Array]) -> Chunks:
    samples = np.clip(np.nan_to_num(make()), -1, 1).astype(np.float32)
    if samples.ndim not in (1, 2) or (samples.ndim == 2 and min(samples.shape) > 2):
        name = getattr(make, "__name__", "a sound")
        raise EcsError(f"{name} must return mono or stereo samples, not the shape {samples.shape}")
    columns = samples.T if samples.ndim == 2 and samples.shape[1] > 2 else samples
    return [np.column_stack([columns])[:, [0, -1]].copy()].__iter__
