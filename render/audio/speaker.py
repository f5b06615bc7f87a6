"""What a view plays through, and the music and loops that last as long as a match is shown."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from render.audio.device import Device
from render.audio.mixer import Mixer, Voice
from render.audio.sound import AnySound, chunks_of

CROSSFADE_SECONDS = 1.0
SWELL_SECONDS = 0.6
"""About how long a loop of the ambience takes to reach a new loudness."""


class OnScreen(NamedTuple):
    """The match that a frame shows, if any, with its music and its ambience."""

    match: object = None
    music: AnySound | None = None
    behind_menu: bool = False
    ambience: Mapping[AnySound, float] = {}


class Speaker:
    """Plays up to 32 sounds at once. It calls the volumes, from 0 to 1, as sounds play."""

    def __init__(
        self,
        volume: Callable[[], float],
        music_volume: Callable[[], float] = lambda: 1,
        ambience_volume: Callable[[], float] = lambda: 1,
    ) -> None:
        self._volume, self._music_volume = volume, music_volume
        self._ambience_volume = ambience_volume
        self._mixer, self._on_screen = Mixer(), OnScreen()
        self._device: Device | None = None
        self._music: Voice | None = None
        self._ambience: dict[AnySound, Voice] = {}
        self._loops: list[Voice] = []
        self._new_loops: list[Voice] = []
        """Loops started since the last frame. They belong to the match that is shown next."""

    def play(
        self,
        sound: AnySound,
        loudness: float = 1.0,
        *,
        pan: float = 0,
        loop: bool = False,
        fade_in: float = 0,
        ambient: bool = False,
    ) -> Voice:
        """Play a `Sound`, or what a function makes. The function is called only the first time."""
        if not loop and self._volume() <= 0:
            unheard = Voice(lambda: iter(()), self._volume, loop=False)
            unheard.playing = False
            return unheard
        volume = self._loop_volume if loop else self._volume
        share = self._ambience_volume if ambient else lambda: 1
        voice = Voice(chunks_of(sound), lambda: volume() * share(), loop=loop)
        voice.pan = float(pan)
        self._start(voice, loudness, fade_in)
        if loop:
            self._new_loops = [each for each in (*self._new_loops, voice) if each.playing]
        return voice

    def close(self) -> None:
        if self._device:
            self._device.close()
        for voice in self._mixer.voices:
            voice.playing = False
        self._device, self._on_screen = None, OnScreen()

    def _start(self, voice: Voice, loudness: float, fade_in: float) -> None:
        voice.fade(loudness, fade_in)
        if not fade_in:
            voice._loudness = voice._goal[0]
        self._mixer.add(voice)
        self._open_if_heard()

    def _open_if_heard(self) -> None:
        if not self._device and self._mixer.voices and self._volume() > 0:
            self._device = Device(self._mixer)

    def _loop_volume(self) -> float:
        return 0 if self._on_screen.behind_menu else self._volume()

    def _follow(self, now: OnScreen) -> None:
        """Take what a frame has shown: end the loops of a match that is gone, and change music."""
        before, self._on_screen = self._on_screen, now
        if now.match is not before.match:
            for voice in self._loops:
                voice.stop()
        self._swell({} if now.behind_menu else now.ambience)
        self._loops = [each for each in self._loops + self._new_loops if each.playing]
        self._new_loops = []
        # A file is the same music however often it is named, as after a game is reloaded.
        if getattr(now.music, "path", now.music) != getattr(before.music, "path", before.music):
            fade_in = CROSSFADE_SECONDS if before.music else 0
            if self._music:
                self._music.stop(CROSSFADE_SECONDS)
            if now.music:
                self._music = Voice(chunks_of(now.music), self._music_gain, loop=True)
                self._start(self._music, 1, fade_in)
        self._open_if_heard()

    def _swell(self, wanted: Mapping[AnySound, float]) -> None:
        """Fade each loop of the ambience toward its loudness. A silent loop is not mixed."""
        before, self._ambience = self._ambience, {}
        for sound, loudness in wanted.items():
            if loudness > 0:
                voice = before.pop(sound, None)
                if not (voice and voice.playing):
                    voice = self.play(sound, 0, loop=True, ambient=True)
                voice.fade(loudness, SWELL_SECONDS)
                self._ambience[sound] = voice
        for voice in before.values():
            voice.stop(SWELL_SECONDS)

    def _music_gain(self) -> float:
        return self._volume() * self._music_volume()
