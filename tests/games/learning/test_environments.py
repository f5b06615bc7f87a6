"""The environments keep to Gymnasium's and PettingZoo's conventions, and to the law."""

import re
from dataclasses import replace

import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers
from pettingzoo.test import parallel_api_test, parallel_seed_test

from ecs import EcsError
from games.breaker import BREAKER
from games.cli import main
from games.hoops import HOOPS
from games.learning import ParallelEnv, VectorEnv
from games.pong import PONG

GAMES = pytest.mark.parametrize("game", [HOOPS, PONG, BREAKER], ids=lambda game: game.name)
FAST = PONG.settings(speed=0.2)
SHORT = {
    "hoops": {"settings": HOOPS.settings(winning_score=2), "repeat": 7},
    "pong": {"settings": FAST, "repeat": 7},
    "breaker": {"settings": BREAKER.settings(lives=1), "repeat": 7},
}


def rest(envs):
    return np.zeros(envs.action_space.shape, envs.action_space.dtype)


def twitch(envs, seen):
    """A policy that presses everything, by a hash of what it sees."""
    space = envs.single_action_space
    low, high = (
        (space.start, space.start + space.nvec - 1)
        if space.dtype == int
        else (space.low, space.high)
    )
    hashed = seen.view(np.uint32).sum(1, np.uint32)[:, None] // np.arange(1, len(low) + 1) % 101
    return (low + (high - low) * (hashed // 5 / 20)).astype(space.dtype)


@GAMES
@pytest.mark.filterwarnings("error::UserWarning")
def test_pettingzoos_own_tests_pass(game):
    parallel_api_test(ParallelEnv(game, max_episode_steps=150, **SHORT[game.name]), 200)
    parallel_seed_test(lambda: ParallelEnv(game), 50)


@GAMES
def test_gymnasiums_wrappers_work(game):
    envs = wrappers.RecordEpisodeStatistics(VectorEnv(game, 3, max_episode_steps=5))
    envs = wrappers.NormalizeReward(wrappers.NormalizeObservation(wrappers.ClipReward(envs, -1, 1)))
    envs = wrappers.DictInfoToList(wrappers.FlattenObservation(envs))
    seen, infos = envs.reset(seed=4)
    assert [info["seed"] for info in infos] == [4, 5, 6]
    for step in range(1, 13):
        seen, _, _, truncated, infos = envs.step(envs.action_space.sample())
        assert seen in envs.observation_space
        assert truncated.tolist() == [step in (5, 11)] * 3
        assert [info["episode"]["l"] for info in infos if info] == [5] * truncated.sum()


def two_episodes(game, seeds, place, **options):
    envs = VectorEnv(game, len(seeds), **SHORT[game.name], **options)
    seen, _ = envs.reset(seed=seeds)
    steps, ends = [], []
    while len(ends) < 2:
        seen, reward, terminated, _, infos = envs.step(twitch(envs, seen))
        steps.append((seen[place].tobytes(), reward[place]))
        if terminated[place]:
            ends.append((infos["seed"][place], infos["score"][place].tolist()))
    envs.close()
    return steps, ends


@GAMES
def test_episodes_are_the_same_at_any_place_in_any_batch_and_their_replays_verify(game, tmp_path):
    steps, ends = two_episodes(game, [5], 0, record=tmp_path)
    assert two_episodes(game, [1, 2, 3, 5, 8, 9], 3) == (steps, ends)
    assert ends[0][0] == 5 != ends[1][0]
    leads = [score[0] - sum(score[1:]) for _, score in ends]
    assert sum(reward for _, reward in steps) == sum(leads)
    files = [tmp_path / f"{game.name}-seed-{seed}.replay" for seed, _ in ends]
    assert set(tmp_path.iterdir()) == set(files)
    assert [main(["replay", str(file), "--verify"]) for file in files] == [0, 0]


def play_out(envs):
    total, drift = np.zeros(envs.num_envs), np.linspace(-0.002, 0.002, envs.num_envs)
    while True:
        step = envs.step(drift[:, None])
        total += step[1]
        if step[2].any():
            return total, step


def test_a_match_that_ends_within_a_step_is_reported_as_it_ended():
    """A step of 1,000 ticks reaches past Pong's rematch, which wipes the score."""
    ends = []
    for repeat in (1, 1000):
        envs = VectorEnv(PONG, settings=FAST, seats=None, repeat=repeat)
        envs.reset(seed=3)
        total, (seen, *_, infos) = play_out(envs)
        assert total[0] == -total[1] == np.diff(infos["score"][1, ::-1].astype(int)) != 0
        ends.append((seen.tolist(), infos["score"].tolist(), infos["winner"].tolist()))
    assert ends[0] == ends[1]


def test_each_autoreset_mode_gives_the_same_last_and_first_observations():
    found = {}
    for mode in AutoresetMode:
        envs = VectorEnv(PONG, 12, settings=FAST, seats=None, repeat=9, autoreset_mode=mode)
        envs.reset(seed=3)
        _, (last, _, ended, _, infos) = play_out(envs)
        assert 0 < ended.sum() < 24
        if mode == AutoresetMode.SAME_STEP:
            first, last = last, infos["final_obs"]
            assert infos["final_info"]["score"][ended].max() == 11
        elif mode == AutoresetMode.NEXT_STEP:
            first, rewards, terminated, *_ = envs.step(rest(envs))
            assert {*rewards[ended], *terminated[ended]} == {0}
        else:
            with pytest.raises(EcsError, match="has ended; reset"):
                envs.step(rest(envs))
            first, _ = envs.reset(options={"reset_mask": ended})
        found[mode] = np.stack(last[ended]).tolist(), first[ended].tolist()
        assert first[ended][0].tolist() == [0, 0, 0, 0, 10, 10, 1, 0, 0]
    assert found[AutoresetMode.NEXT_STEP] == found[AutoresetMode.SAME_STEP]
    assert found[AutoresetMode.NEXT_STEP] == found[AutoresetMode.DISABLED]


def test_a_learners_swipes_steal_the_ball():
    """They would all fail if its inputs were left unstamped."""
    envs = VectorEnv(HOOPS, 256, bots="easy", repeat=4)
    (seen, _), steals = envs.reset(seed=0), 0
    for _ in range(200):
        actions, rivals_hold = rest(envs), seen[:, [55, 66]].any(axis=1)
        actions[:, :2], actions[:, 5] = 8 * np.sign(seen[:, 5:7]), seen[:, 7] < 0.1
        seen, *_ = envs.step(actions)
        steals += np.count_nonzero(rivals_hold & (seen[:, 33] == 1) & (seen[:, 21] < 0.01))
    assert steals > 10


def test_a_one_shot_acts_on_the_first_tick_of_a_repeated_action_alone():
    env = ParallelEnv(HOOPS, settings=HOOPS.settings(style="classic"), repeat=40)
    env.reset(seed=0)
    seen, *_ = env.step(dict.fromkeys(env.agents, (0, 0, 0, 0, 1, 0, 0, 0, 0, 0)))
    assert seen["seat_0"][29] == 0  # A jump lasts 26 ticks, so a second would be in the air.


def test_a_game_may_observe_and_reward_on_columns():
    def observe(world, seat):
        return PONG.results(world).score[:, [seat]] + 0.5

    def reward(world, seat):
        return PONG.results(world).score[:, seat] * (seat + 1)

    envs = VectorEnv(replace(PONG, observe=observe, reward=reward), seats=None, **SHORT["pong"])
    envs.reset(seed=0)
    total, (seen, *_, infos) = play_out(envs)
    assert total.tolist() == (infos["score"][0] * [1, 2]).tolist()
    assert seen[:, 0].tolist() == (infos["score"][0] + 0.5).tolist()


@pytest.mark.parametrize(
    ("game", "actions", "message"),
    [
        (PONG, [0, 0, 0], "of shape (2, 1), for dy; not (3,)"),
        (BREAKER, [0, 0], "of shape (2, 4), for stick, pointing, pointer, serve; not (2,)"),
        (PONG, [0, -2], "dy is -2 in action 1, but takes -1 to 1"),
        (PONG, [[0], [0, 1]], "of shape (2, 1), for dy; not [[0], [0, 1]]"),
        (PONG, None, "of shape (2, 1), for dy; not None"),
        (PONG, [[0], [1.5]], "dy is 1.5 in action 1, but takes -1 to 1"),
        (PONG, [[np.nan], [0]], "dy is nan in action 0"),
        (BREAKER, [[0, 0, 0, 0], [256, 0, 0, 0]], "stick is 256 in action 1, but takes whole"),
        (BREAKER, [[0, 0, 0.5, 0]] * 2, "pointer is 0.5 in action 0, but takes whole numbers"),
    ],
)
def test_a_bad_action_is_refused_by_name_and_plays_nothing(game, actions, message):
    envs, untouched = VectorEnv(game, 2, threads=2), VectorEnv(game, 2)
    for each in (envs, untouched):
        each.reset(seed=0)
    with pytest.raises(EcsError, match=re.escape(message)):
        envs.step(actions)
    assert np.array_equal(envs.step(rest(envs))[0], untouched.step(rest(envs))[0])


def started(env):
    env.reset()
    return env


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: VectorEnv("pong"), "needs an ecs.Game"),
        (lambda: VectorEnv(PONG, 0), "matches must be a whole number from 1"),
        (lambda: VectorEnv(PONG, threads=0), "threads must be a whole number from 1"),
        (lambda: VectorEnv(PONG, settings=HOOPS.settings()), "pong takes a Pace as settings"),
        (lambda: VectorEnv(PONG, repeat=1.5), "repeat must be"),
        (lambda: VectorEnv(PONG, seats=[0, 0]), "seats must be some of [0, 1], each once"),
        (lambda: VectorEnv(PONG, seats=[2]), "seats must be"),
        (lambda: VectorEnv(PONG, bots="brutal"), "easy, normal, hard, not 'brutal'"),
        (lambda: VectorEnv(PONG, render_mode="human"), "render_mode is"),
        (lambda: VectorEnv(PONG).step([[0]]), "call reset() first"),
        (lambda: VectorEnv(PONG).reset(seed=-1), "a seed is a whole number"),
        (lambda: VectorEnv(PONG, 2).reset(seed=[1]), "one for each of 2 matches"),
        (lambda: VectorEnv(replace(PONG, observe=None)), "give its Game an observe="),
        (lambda: VectorEnv(replace(PONG, observe=lambda w, s: [1])), "must return shape (2, num"),
        (lambda: VectorEnv(replace(PONG, reward=lambda w, s: 1)).reset(), "reward must return"),
        (lambda: started(ParallelEnv(PONG)).step({"seat_0": [0]}), "for each of ['seat_0', 'seat"),
        (lambda: started(ParallelEnv(PONG, seats=[1])).step({"seat_1": [2]}), "seat_1: dy is 2,"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(EcsError, match=re.escape(message)):
        mistake()


@GAMES
def test_render_draws_each_match_as_it_would_be_alone(game, display):
    envs, env = (
        VectorEnv(game, 2, render_mode="rgb_array", repeat=200),
        ParallelEnv(game, seats=[0], render_mode="rgb_array", repeat=200),
    )
    envs.reset(seed=0)
    env.reset(seed=1)
    actions = rest(envs)
    actions[1, 0] = 1
    envs.step(actions)
    env.step({"seat_0": actions[1]})
    (one, other), alone = envs.render(), env.render()
    envs.close()
    env.close()
    assert (alone.shape, alone.dtype) == ((360, 640, 3), np.uint8)
    assert len(np.unique(alone[..., 0])) > 50
    assert np.array_equal(other, alone)
    assert not np.array_equal(one, other)
