"""A step that C plays gives what a match gives when it is played alone, through the public API."""

import gc
import os
import runpy
import signal
import sys
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from gymnasium.envs.classic_control import CartPoleEnv
from gymnasium.vector import AutoresetMode

from ecs import BOT, EcsError, OneMatch, StructureError
from games.cli import main
from games.hoops import HOOPS
from games.learning import Env, VectorEnv
from games.pong import PONG
from tests.games.learning.swarm import SWARM, Bee, new_swarm, set_up
from tests.platforms import posix_only

CARTPOLE = Path(__file__).parents[3] / "examples" / "learning" / "cartpole.py"
COUNT, STEPS, LIMIT = 7, 30, 9


def alone(game, seed, seats, repeat, actions):
    """Yield the first observations of an episode, and then what each of its steps gives."""
    world, bots = game.new_world(), game.new_bots()
    game.open(world, [seed])

    def look():
        score = game.results(world).score[0]
        earned = [
            game.reward(world, s)[0] if game.reward else score[s] - score[1 - s] for s in seats
        ]
        return [game.observe(world, seat)[0].tolist() for seat in seats], np.array(earned, float)

    seen, before = look()
    yield seen
    for step, action in enumerate(actions, 1):
        for tick in range(repeat):
            inputs = bots(world)
            for seat, (push, breed) in zip(seats, action, strict=True):
                inputs.push[0, seat] = -push if (seed + seat) % 2 else push
                inputs.breed[0, seat] = breed and not tick
            inputs.occupant = BOT
            game.stamp(world, inputs)
            game.step(world, inputs)
            if over := bool(game.results(world).over[0]):
                break
        (seen, earned), results = look(), game.results(world)
        ending = seed, results.score[0].tolist(), results.winner[0]
        ended = over or step == LIMIT
        yield seen, (earned - before).tolist(), over, ended and not over, ending if ended else None
        before = earned


def next_seed(seed):
    return (seed * 6364136223846793005 + 1442695040888963407) % 2**63


def on_columns(game, *names):
    """Hide that some functions are compiled."""
    hidden = {name: getattr(game, name).__call__ for name in names}
    bots = {"bots": lambda level: game.bots(level).__call__} if "bots" in names else {}
    return replace(game, **hidden | bots)


def check_against_matches_alone(game, mode, seats, repeat, threads, steps=STEPS):
    options = {"seats": seats, "repeat": repeat, "threads": threads, "max_episode_steps": LIMIT}
    envs, each = VectorEnv(game, COUNT, autoreset_mode=mode, **options), len(seats)
    actions = np.random.default_rng(0).integers((-2, 0), (3, 2), (steps, COUNT, each, 2))
    seeds, now = list(range(40, 40 + COUNT)), [0]

    def begin(slot):
        played = (actions[now[0], slot] for _ in range(LIMIT))
        return alone(game, seeds[slot], seats, repeat, played)

    def rows(array, slot):
        return array[slot * each : (slot + 1) * each].tolist()

    seen, _ = envs.reset(seed=40)
    episodes = [begin(slot) for slot in range(COUNT)]
    assert [rows(seen, slot) for slot in range(COUNT)] == [next(one) for one in episodes]
    waiting, endings = set(), 0
    for now[0] in range(steps):
        seen, rewards, terminated, truncated, infos = envs.step(actions[now[0]].reshape(-1, 2))
        last, infos = infos.get("final_obs"), infos.get("final_info", infos)
        for slot, env in enumerate(range(0, COUNT * each, each)):
            found = [rows(seen, slot), rows(rewards, slot), terminated[env], truncated[env], None]
            if slot in waiting:
                waiting.remove(slot)
                assert found == [next(episodes[slot]), [0] * each, False, False, None]
                continue
            expected = list(next(episodes[slot]))
            if expected[-1]:
                found[-1] = infos["seed"][env], infos["score"][env].tolist(), infos["winner"][env]
                seeds[slot], endings = next_seed(seeds[slot]), endings + 1
                episodes[slot] = begin(slot)
                if mode == AutoresetMode.SAME_STEP:
                    assert found[0] == next(episodes[slot])
                    found[0] = np.stack(last[env : env + each]).tolist()
                else:
                    waiting.add(slot)
            assert found == expected
        for shard in envs._episodes.batch._shards:
            shard.world.validate()
    assert endings >= COUNT


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(("seats", "repeat", "threads"), [([1], 1, 1), ([1, 0], 3, 1), ([0], 2, 3)])
@pytest.mark.parametrize("hidden", [(), ("setup", "results", "observe", "reward", "bots")])
def test_each_slot_plays_the_episodes_of_a_match_alone(mode, seats, repeat, threads, hidden):
    check_against_matches_alone(on_columns(SWARM, *hidden), mode, seats, repeat, threads)


@pytest.mark.parametrize("hidden", [(), ("results",)])
def test_the_default_reward_is_the_lead(hidden):
    game = on_columns(replace(SWARM, reward=None), *hidden)
    check_against_matches_alone(game, AutoresetMode.NEXT_STEP, [0, 1], 2, 1)


def test_the_interpreter_plays_the_same_episodes(monkeypatch):
    monkeypatch.setenv("BACKCOURT_RULES", "python")
    check_against_matches_alone(new_swarm(), AutoresetMode.SAME_STEP, [1], 3, 2, steps=8)


@pytest.mark.parametrize("game", [HOOPS, PONG, SWARM], ids=lambda game: game.name)
def test_a_step_of_a_game_in_rules_never_comes_back_to_python(game):
    envs, names = VectorEnv(game, 4, repeat=2, max_episode_steps=2), []
    actions = np.zeros(envs.action_space.shape)
    envs.reset(seed=0)
    sys.setprofile(lambda frame, event, _: names.append(frame.f_code.co_name))
    try:
        ends = sum(envs.step(actions)[3].sum() for _ in range(7))
    finally:
        sys.setprofile(None)
    assert ends >= 4
    assert "step" in names
    assert "shard_call_host" not in names


def test_a_compiled_set_up_that_fails_in_a_restart_names_the_new_seed():
    doomed = next_seed(6)

    def risky(match: OneMatch) -> None:
        set_up(match)
        match.spawn(Bee(age=1 // (match.seed - doomed)))

    envs = VectorEnv(replace(SWARM, setup=risky), 4, max_episode_steps=1, threads=2)
    envs.reset(seed=4)
    envs.step(actions := np.zeros((4, 2)))
    with pytest.raises(ZeroDivisionError, match=f"seed {doomed}") as caught:
        envs.step(actions)
    assert caught.value.seed == doomed
    fresh = VectorEnv(replace(SWARM, setup=risky), 4)
    assert np.array_equal(envs.reset(seed=0)[0], fresh.reset(seed=0)[0])
    assert np.array_equal(envs.step(actions)[0], fresh.step(actions)[0])


def test_replays_of_matches_that_take_over_each_others_rows_verify(tmp_path):
    fast = PONG.settings(speed=0.2)
    envs = VectorEnv(PONG, 5, settings=fast, repeat=90, threads=2, record=tmp_path)
    envs.reset(seed=0)
    ends = sum(envs.step(np.linspace(-0.01, 0.01, 5))[2].sum() for _ in range(25))
    envs.reset(options={"reset_mask": np.arange(5) == 3})
    envs.close()
    assert 5 < ends <= len(files := list(tmp_path.iterdir()))
    assert {main(["replay", str(file), "--verify"]) for file in files} == {0}


def test_a_step_inside_a_step_is_refused():
    def reward(world, seat):
        return envs.step(actions) if armed else SWARM.reward(world, seat)

    armed, actions, envs = False, np.zeros((1, 2)), None
    envs = VectorEnv(replace(SWARM, reward=reward))
    envs.reset(seed=0)
    armed = True
    with pytest.raises(
        (StructureError, EcsError), match=r"middle of compiled code|reset\(\) first"
    ):
        envs.step(actions)


@pytest.mark.parametrize("closed", [True, False])
def test_threads_end_with_their_environment(closed):
    before = set(threading.enumerate())
    envs = VectorEnv(SWARM, 3, threads=8)
    threads = set(threading.enumerate()) - before
    assert len(threads) == 2
    envs.reset(seed=0)
    if closed:
        envs.close()
        assert envs.step(np.zeros((3, 2)))[0].shape == (3, 5)
    else:
        del envs
        gc.collect()
    for thread in threads:
        thread.join(60)
        assert not thread.is_alive()


@posix_only("a process can fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_an_environment_with_threads_steps_in_a_forked_process():
    envs, actions = VectorEnv(SWARM, 4, threads=2), np.ones((4, 2))
    envs.reset(seed=0)
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            signal.alarm(60)  # A child that deadlocks must not hold the pipe open for ever.
            os.write(writer, envs.step(actions)[0].tobytes())
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        assert pipe.read() == envs.step(actions)[0].tobytes()
    os.waitpid(child, 0)


def test_the_example_of_cartpole_plays_as_gymnasiums_does():
    ours, theirs = Env(runpy.run_path(str(CARTPOLE))["CARTPOLE"], discrete=True), CartPoleEnv()
    assert ours.action_space == theirs.action_space
    for seed in range(10):
        theirs.reset()
        theirs.state, ended = ours.reset(seed=seed)[0].astype(float), False
        assert 0 < abs(theirs.state).max() <= 0.05
        for action in np.random.default_rng(seed).integers(2, size=500):
            (seen, reward, ended, *_), expected = ours.step(action), theirs.step(action)
            assert seen == pytest.approx(expected[0], abs=1e-4)
            assert (reward, ended) == expected[1:3]
            if ended:
                break
        assert ended
