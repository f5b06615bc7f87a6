"""Where samples come from: a file that miniaudio decodes and soxr resamples, or a function."""

import sys
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import chain, islice

import numpy as np

from ecs import Array, EcsError
from render.synth import RATE
from systems.assets import AssetError, FileName, beside_caller, reading

CHUNKS_A_SECOND = 4
LOWEST_RATE, HIGHEST_RATE = 1_000, 1_000_000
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
            encoded, most = self.path.read_bytes(), KEPT_SECONDS * CHUNKS_A_SECOND + 1
            start = list(islice(self._decode(encoded), most + 1))
        if not start:
            raise AssetError(f"{self.path} has no samples")
        return (lambda: self._stream(encoded)) if len(start) > most else start.__iter__

    def _decode(self, encoded: bytes) -> Iterator[Array]:
        import miniaudio
        import soxr  # miniaudio's own resampler draws straight lines, which add false tones.

        try:
            if not LOWEST_RATE <= (rate := _sample_rate(encoded)) <= HIGHEST_RATE:
                rates = f"{LOWEST_RATE:,} to {HIGHEST_RATE:,}"
                raise AssetError(f"{self.path} has {rate:,} samples a second, and not {rates}")
            resampler = soxr.ResampleStream(rate, RATE, 2)
            form = miniaudio.SampleFormat.FLOAT32, 2, rate, rate // CHUNKS_A_SECOND
            for chunk in chain(miniaudio.stream_memory(encoded, *form), [b""]):
                samples = np.frombuffer(chunk, np.float32).reshape(-1, 2)
                if len(resampled := resampler.resample_chunk(samples, last=not chunk)):
                    yield resampled
        except miniaudio.DecodeError:
            kinds = "WAV, Ogg Vorbis, MP3 or FLAC"
            raise AssetError(f"{self.path} is damaged, or is not {kinds}") from None

    def _stream(self, encoded: bytes) -> Iterator[Array]:
        """Decode on the device's thread. Errors are only printed, since one would end all sound."""
        try:
            yield from self._decode(encoded)
        except AssetError as error:
            print(f"backcourt: {error}", file=sys.stderr)


def _sample_rate(encoded: bytes) -> int:
    """Return a file's own rate. miniaudio's Python functions tell it only for a known format."""
    from miniaudio import DecodeError, ffi, lib

    decoder = ffi.new("ma_decoder *")
    if lib.ma_decoder_init_memory(encoded, len(encoded), ffi.NULL, decoder) != lib.MA_SUCCESS:
        raise DecodeError
    rate: int = decoder.outputSampleRate
    lib.ma_decoder_uninit(decoder)
    return rate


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
