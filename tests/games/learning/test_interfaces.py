"""What learning libraries expect: one environment, ids, one discrete action, and pickling."""

import copy
import pickle
import re
import subprocess
import sys
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Discrete
from gymnasium.utils.env_checker import check_env

from ecs import EcsError, OneMatch, Schedule
from ecs.internal import rules_digest
from games.breaker import BREAKER
from games.hoops import HOOPS
from games.learning import Env, ParallelEnv, VectorEnv, register
from games.pong import PONG
from tests.games.learning.swarm import SWARM

GAMES = pytest.mark.parametrize("game", [HOOPS, PONG, BREAKER], ids=lambda game: game.name)


@GAMES
@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.filterwarnings("ignore:.*infinity")
def test_gymnasiums_own_checks_pass_by_id(game, discrete):
    env = gymnasium.make(f"backcourt/{game.name.title()}-v0", discrete=discrete)
    check_env(env.unwrapped, skip_render_check=True)


def test_one_environment_plays_as_a_slot_of_many_does():
    options = {"settings": PONG.settings(speed=0.2), "repeat": 30, "bots": "hard"}
    env = gymnasium.make("backcourt/Pong-v0", seat=1, **options)
    envs = gymnasium.make_vec("backcourt/Pong-v0", 3, seat=1, threads=2, **options)
    assert isinstance(envs, VectorEnv)
    assert env.reset(seed=7)[0].tolist() == envs.reset(seed=5)[0][2].tolist()
    for _ in range(1000):
        seen, reward, ended, truncated, info = env.step(0.01)
        *many, infos = envs.step([0, 0, 0.01])
        assert [seen.tolist(), reward, ended, truncated] == [each[2].tolist() for each in many]
        if ended:
            break
    assert (info["seed"], info["winner"]) == (7, infos["winner"][2])
    assert info["score"].tolist() == infos["score"][2].tolist()
    with pytest.raises(EcsError, match="has ended; call reset"):
        env.step(0)
    assert env.reset()[1]["seed"] == envs.reset()[1]["seed"][2] != 7


def test_a_game_of_ones_own_gets_an_id_with_options(monkeypatch):
    monkeypatch.setitem(gymnasium.registry, "Swarm-v3", None)
    del gymnasium.registry["Swarm-v3"]
    register("Swarm-v3", SWARM, discrete=True, max_episode_steps=1)
    env, envs = gymnasium.make("Swarm-v3"), gymnasium.make_vec("Swarm-v3", 2)
    env.reset(seed=0)
    envs.reset(seed=0)
    assert env.action_space == envs.single_action_space == Discrete(6)
    assert [env.step(5)[3], *envs.step([5, 0])[3]] == [True] * 3


@pytest.mark.parametrize(
    ("game", "discrete", "count"),
    [(PONG, True, 3), (BREAKER, True, 36), (HOOPS, True, 5184), (PONG, [-0.05, 0.05], 2)],
)
def test_a_discrete_action_plays_its_row_of_the_menu(game, discrete, count):
    picking = VectorEnv(game, 4, discrete=discrete, repeat=5)
    plain = VectorEnv(game, 4, repeat=5)
    assert picking.single_action_space == Discrete(count)
    assert len(np.unique(picking.menu, axis=0)) == count
    for envs in (picking, plain):
        envs.reset(seed=0)
    picking.action_space.seed(0)
    for _ in range(40):
        picks = picking.action_space.sample()
        assert np.array_equal(picking.step(picks)[0], plain.step(picking.menu[picks])[0])


def test_the_menu_has_each_axis_at_its_ends_and_at_rest_and_each_value_of_a_button():
    assert Env(PONG, discrete=True).menu.tolist() == [[-1], [0], [1]]
    env = ParallelEnv(SWARM, discrete=True)
    assert env.menu.tolist() == [[-2, 0], [-2, 1], [0, 0], [0, 1], [2, 0], [2, 1]]
    before, _ = env.reset(seed=0)
    after, *_ = env.step({"seat_0": 1, "seat_1": np.int64(3)})
    assert after["seat_0"][1] == before["seat_0"][1] + 2


def started(env):
    env.reset()
    return env


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Env(PONG, seat=2), "seat must be one of [0, 1], not 2"),
        (lambda: Env(PONG).step(0), "call reset() first"),
        (lambda: Env(PONG, discrete=3), "discrete is True, False or a list of actions, not 3"),
        (lambda: Env(PONG, discrete=[]), "discrete is True, False or a list"),
        (lambda: Env(PONG, discrete=[0, 2]), "dy is 2 in action 1"),
        (lambda: started(Env(PONG, discrete=True)).step(3), "action is 3, but a discrete one is"),
        (lambda: started(Env(PONG, discrete=True)).step([0, 1]), "of shape (); not (2,)"),
        (lambda: started(VectorEnv(PONG, 2, discrete=True)).step([0, -1]), "action 1 is -1"),
        (lambda: started(VectorEnv(PONG, 2, discrete=True)).step([0.5, 0]), "action 0 is 0.5"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(EcsError, match=re.escape(message)):
        mistake()


@pytest.mark.parametrize("game", [HOOPS, PONG, BREAKER, SWARM], ids=lambda game: game.name)
def test_a_game_that_a_module_defines_is_pickled_by_name(game):
    assert pickle.loads(pickle.dumps(game)) is copy.deepcopy(game) is game


def ticks(match: OneMatch, seat: int) -> float:
    return match.tick * match.tick


def first_steps(envs):
    envs.reset(seed=3)
    envs.action_space.seed(0)
    return [[each.tolist() for each in envs.step(envs.action_space.sample())[:4]] for _ in range(9)]


def test_an_environment_of_a_changed_game_is_pickled_with_its_options():
    shorter = Schedule(*HOOPS.schedule.systems[1:])
    game, classic = replace(HOOPS, reward=ticks, schedule=shorter), HOOPS.settings(style="classic")
    copied = pickle.loads(pickle.dumps(game))
    assert [each.name for each in copied.schedule.systems] == [s.name for s in shorter.systems]
    assert rules_digest(copied) == rules_digest(game)
    envs = VectorEnv(
        replace(game, schedule=HOOPS.schedule), 3, settings=classic, threads=2, repeat=2
    )
    expected = first_steps(envs)
    with pytest.raises(EcsError, match=r"reset\(\) first"):
        pickle.loads(pickle.dumps(envs)).step(envs.action_space.sample())
    assert first_steps(pickle.loads(pickle.dumps(envs))) == expected
    assert copy.deepcopy(Env(PONG, discrete=True)).action_space == Discrete(3)
    assert pickle.loads(pickle.dumps(ParallelEnv(PONG, seats=[1]))).possible_agents == ["seat_1"]


SCRIPT = """
import pickle
import cloudpickle, gymnasium, numpy as np
from ecs import *
from games.learning import Env, VectorEnv
from systems import move

class Controls(Input):
    step: I8 = held(-1, 1)

class Walker(Component):
    x: I32

class Pace(Component):
    stride: U8 = default(1)

def set_up(match: OneMatch) -> None:
    match.spawn(Walker(x=match.seed))

@rule
def walk(match: OneMatch, walker: Walker, times: int) -> None:
    steps = match.player(0, Controls).step + match.player(1, Controls).step
    walker.x += steps * match.single(Pace).stride * times

@system(writes=[Walker])
def drift(world, by):
    world.per_match(Walker)[0].x += by

def begun(match: OneMatch) -> bool:
    return match.tick >= 0

@bot
def follow(match: OneMatch, seat: int) -> Controls:
    return Controls(step=1)

def bots(level):
    return follow.using()

def results(match: OneMatch) -> Results:
    return Results((match.single(Walker).x,), False, 0)

def observe(world, seat):
    return world.per_match(Walker)[0].x[:, None]

schedule = Schedule(walk.using(10).when(begun), drift.using(by=1000), move.using((1, 1, 1)))
GAME = Game(name="walk", rules_version=1, tick_rate=9, seats=2, input=Controls, settings=Pace,
            setup=set_up, schedule=schedule, results=results, observe=observe, bots=bots)

if __name__ == "__main__":
    for module in (pickle, cloudpickle):
        envs = module.loads(module.dumps(VectorEnv(GAME, 2, settings=Pace(stride=2))))
        envs.reset(seed=5)
        print(envs.step([1, 0])[0].tolist())
    envs = gymnasium.vector.AsyncVectorEnv(
        [lambda: Env(GAME, settings=Pace(stride=2))] * 2, context="spawn"
    )
    envs.reset(seed=5)
    print(envs.step([[1], [0]])[0].tolist())
    envs.close()
"""


def test_a_game_in_the_main_script_goes_to_other_processes(tmp_path):
    (script := tmp_path / "walk.py").write_text(SCRIPT)
    printed = subprocess.check_output([sys.executable, script], text=True, timeout=300)
    assert printed.splitlines() == ["[[1045.0], [1026.0]]"] * 3
