"""What is played is checked as the samples that the device would be given."""

import shutil
import time
import wave
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ecs import EcsError
from render import Sound, Speaker, synth
from render.audio.device import _feed
from render.audio.mixer import BLOCK, MOST_VOICES
from render.audio.speaker import OnScreen
from systems import AssetError

RATE = synth.RATE
SAMPLES = Path(__file__).parent / "samples"


class Recorder:
    """Stands in for the device, and asks for frames only when the test does."""

    def __init__(self, mixer):
        self.feed = _feed(mixer)

    def close(self): ...


@pytest.fixture
def recorded(monkeypatch):
    monkeypatch.setattr("render.audio.speaker.Device", Recorder)


@pytest.fixture
def speaker(recorded):
    return Speaker(lambda: 1)


def heard(speaker, seconds):
    return np.frombuffer(speaker._device.feed.send(round(seconds * RATE)), "f4").reshape(-1, 2)


def steady():
    return np.full(1000, 0.5)


def pitches(samples):
    return (np.abs(np.fft.rfft(samples, axis=0)).argmax(axis=0) * RATE / len(samples)).tolist()


def write_wav(path, samples, rate=RATE, width=2):
    whole = np.round(samples * (2 ** (8 * width - 1) - 1)).astype("<i4") + 128 * (width == 1)
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.shape[1], width, rate, 0, "NONE", ""))
        file.writeframes(whole[..., None].view(np.uint8)[..., :width].tobytes())
    return Sound(path)


def test_sounds_add_up_with_their_loudness_and_pan_and_then_end(recorded):
    speaker, tone = Speaker(lambda: 0.5), synth.tone(440, 0.1)
    voice = speaker.play(lambda: tone, 0.8, pan=-1)
    speaker.play(steady, pan=0.5)
    expected = np.zeros((RATE // 5, 2))
    expected[: len(tone), 0] += 0.4 * tone
    expected[:1000] += (0.125, 0.25)
    assert heard(speaker, 0.2) == pytest.approx(expected, abs=1e-6)
    assert not voice.playing


@pytest.mark.parametrize("axis", [0, 1])
def test_a_stereo_array_plays_in_stereo_for_its_own_length(speaker, axis):
    speaker.play(lambda: np.stack([np.full(500, 0.25), np.full(500, -0.5)], axis))
    assert heard(speaker, 0.1).tolist() == [[0.25, -0.5]] * 500 + [[0, 0]] * 3910


def test_a_loop_has_no_gap_and_stops_without_a_click(speaker):
    saw = np.linspace(0.1, 0.9, 100, dtype=np.float32)
    voice = speaker.play(lambda: saw, loop=True)
    assert np.array_equal(heard(speaker, 1)[:, 0], np.tile(saw, 441))
    voice.stop()
    voice.fade(1)
    ending = heard(speaker, 0.1)[:, 0] / np.resize(saw, 4410)
    assert ending == pytest.approx(np.maximum(1 - np.arange(1, 4411) / BLOCK, 0), abs=1e-6)
    assert not voice.playing


def test_fades_are_straight_lines_and_a_pan_can_move(speaker):
    voice = speaker.play(steady, loop=True, fade_in=0.5)
    line = np.arange(1, RATE // 2 + 1) / (RATE // 2)
    assert heard(speaker, 0.5)[:, 0] == pytest.approx(0.5 * line, abs=1e-5)
    voice.fade(0.2, 0.5)
    assert heard(speaker, 0.5)[:, 1] == pytest.approx(0.5 - 0.4 * line, abs=1e-5)
    voice.pan = 1
    assert heard(speaker, 0.1)[-1] == pytest.approx([0, 0.1])
    voice.stop(0.5)
    assert heard(speaker, 0.5)[:, 1] == pytest.approx(0.1 - 0.1 * line, abs=1e-5)


def test_too_many_voices_cut_off_the_oldest_but_no_loop_and_never_overflow(speaker):
    voices = [speaker.play(steady, loop=not place) for place in range(MOST_VOICES + 1)]
    assert [voice.playing for voice in voices[:3]] == [True, False, True]
    assert heard(speaker, 0.01).max() == 1


@pytest.mark.parametrize(
    ("rate", "tones"), [(48000, [10_000]), (22050, [10_000]), (96000, [10_000, 30_000])]
)
def test_another_rate_adds_no_false_tone(speaker, tmp_path, rate, tones):
    waves = 0.4 * np.sin(2 * np.pi * np.arange(rate)[:, None] * tones / rate)
    speaker.play(write_wav(tmp_path / "a.wav", waves.sum(axis=1, keepdims=True), rate, 3))
    levels = abs(np.fft.rfft(heard(speaker, 1)[:, 0] * np.hanning(RATE)))
    assert np.delete(levels, np.s_[9_950:10_050]).max() < levels[10_000] * 10 ** (-90 / 20)


def test_a_rate_that_no_recording_has_is_refused(speaker, tmp_path):
    with pytest.raises(AssetError, match=r"a\.wav has 2 samples a second"):
        speaker.play(write_wav(tmp_path / "a.wav", np.zeros((9, 1)), 2))


@pytest.mark.parametrize(("rate", "width"), [(8000, 1), (22050, 2), (48000, 3), (96000, 4)])
@pytest.mark.parametrize("tones", [[440], [440, 660]])
def test_a_wav_keeps_its_pitch_length_and_level(speaker, tmp_path, rate, width, tones):
    samples = 0.5 * np.sin(2 * np.pi * np.arange(rate // 2)[:, None] * tones / rate)
    speaker.play(write_wav(tmp_path / "un écho.WAV", samples, rate, width))
    sound = heard(speaker, 1)
    assert pitches(sound) == [tones[0], tones[-1]]
    assert np.flatnonzero(sound[:, 0])[-1] == pytest.approx(RATE / 2, abs=10)
    assert sound[: RATE // 2].std(axis=0) == pytest.approx(0.5 / 2**0.5, rel=0.04)


@pytest.mark.parametrize("kind", ["ogg", "mp3", "flac"])
def test_a_compressed_file_is_found_beside_its_module(speaker, kind, tmp_path, monkeypatch):
    """Each is a quarter second at 48 kHz: 440 Hz on the left, and 660 Hz on the right."""
    monkeypatch.chdir(tmp_path)
    speaker.play(Sound(f"samples/fifth.{kind}"))
    sound = heard(speaker, 1)
    assert pitches(sound) == [440, 660]
    assert np.flatnonzero(abs(sound[:, 0]) > 0.1)[-1] == pytest.approx(RATE / 4, abs=50)


def test_a_long_file_is_streamed_and_loops_to_the_sample(speaker, tmp_path):
    noise = np.random.default_rng(0).uniform(-1, 1, (11 * RATE + 7, 2))
    speaker.play(write_wav(tmp_path / "theme.wav", noise), loop=True)
    sound = np.concatenate([heard(speaker, 0.1) for _ in range(120)])
    assert np.abs(sound - np.resize(noise, sound.shape)).max() < 1e-4


def test_an_unusable_sound_is_named(speaker, tmp_path):
    (tmp_path / "cut.ogg").write_bytes((SAMPLES / "fifth.ogg").read_bytes()[:200])
    write_wav(tmp_path / "empty.wav", np.zeros((0, 1)))
    shutil.copy(SAMPLES / "fifth.mp3", tmp_path / "Shots.mp3")
    causes = {"cut.ogg": "is damaged", "empty.wav": "has no samples", "shot.mp3": "there is 'Shot"}
    for name, cause in causes.items():
        with pytest.raises(AssetError, match=f"{name}.*{cause}"):
            speaker.play(Sound(tmp_path / name))
    with pytest.raises(EcsError, match=r"mono or stereo samples, not the shape \(9, 3\)"):
        speaker.play(lambda: np.zeros((9, 3)))
    with pytest.raises(EcsError, match=r"play a Sound, .* not 'shot\.wav'"):
        speaker.play("shot.wav")
    with pytest.raises(EcsError, match="cannot fade over -1 seconds"):
        speaker.play(steady, fade_in=-1)


def test_music_crossfades(speaker):
    speaker._follow(OnScreen(music=steady))
    assert (heard(speaker, 0.1) == 0.5).all()
    speaker._follow(OnScreen(music=lambda: -steady()))
    assert heard(speaker, 1)[:, 0] == pytest.approx(np.linspace(0.5, -0.5, RATE), abs=1e-4)


def test_a_matchs_music_has_its_own_volume_and_ends_with_it_like_its_loops(recorded, window, desk):
    from games.app.local.match import LocalMatch
    from games.hoops import HOOPS
    from render import View
    from render.window import Screen

    class Musical(View):
        def soundtrack(self, world):
            return steady

        def controls(self, world, seat, pad):
            return HOOPS.input()

        def draw(self, canvas, frame): ...

    def level():
        desk.wait()
        return heard(window.speaker, 1.1)[-1, 0]

    chosen = window.preferences.values
    chosen.volume, chosen.music_volume = 100, 50
    window.push(Screen(window))
    window.push(LocalMatch(window, replace(HOOPS, view=Musical), {0: None}, seed=1))
    window.speaker.play(steady, loop=True)
    assert level() == 0.5 + 0.125
    desk.tap("Escape")
    assert level() == 0.125
    next(item for item in window.screens[-1].items() if item.label == "Settings").choose()
    next(item for item in window.screens[-1].items() if item.label == "Music").turn(1)
    assert level() == pytest.approx(0.18)
    window.unwind(1)
    assert level() == 0
    assert not any(voice.playing for voice in window.speaker._mixer.voices)


def test_ambience_swells_has_a_volume_of_its_own_and_ends_behind_a_menu(recorded):
    speaker = Speaker(lambda: 1, lambda: 1, lambda: 0.5)

    def level(loudness, **screen):
        speaker._follow(OnScreen("match", ambience={steady: loudness}, **screen))
        return heard(speaker, 0.7)[:, 0]

    swell = level(1)
    assert (swell[0] < 0.01, swell[-1], level(0.5)[-1]) == (True, 0.25, 0.125)
    assert level(1, behind_menu=True)[-1] == 0
    assert not any(voice.playing for voice in speaker._mixer.voices)
    speaker.play(steady, ambient=True)
    assert heard(speaker, 0.01)[-1, 0] == 0.25


def test_the_real_device_or_its_stand_in_plays_to_the_end_and_says_nothing(capfd):
    speaker, deadline = Speaker(lambda: 1), time.monotonic() + 60
    voice = speaker.play(lambda: np.zeros(1000))
    while voice.playing:
        assert time.monotonic() < deadline
        time.sleep(0.01)
    speaker.close()
    assert capfd.readouterr() == ("", "")
