"""`sim` and `VectorEnv` raise a match's error, with its seed."""

from dataclasses import replace

import numpy as np
import pytest

from ecs import EcsError, Schedule, system
from games.cli import main
from games.cli.analysis.sim import simulate
from games.learning import VectorEnv
from tests.traps import SEEDS, Trap, traps

FAULTS = [
    (Trap.DIVIDE, ZeroDivisionError),
    (Trap.TABLE_DIVIDE, ZeroDivisionError),
    (Trap.LOOP, RuntimeError),
    (Trap.SPAWN, MemoryError),
    (Trap.BOT_DIVIDE, ZeroDivisionError),
    (Trap.COLUMN, KeyError),
    (Trap.RESULTS, KeyError),
    (Trap.SET_UP, KeyError),
]


def game_for(trap):
    return traps(columns=trap == Trap.COLUMN, match_time=0.05 if trap == Trap.LOOP else 60)


@pytest.mark.parametrize(("trap", "kind"), FAULTS)
def test_sim_names_the_seed(trap, kind):
    seed = SEEDS + trap
    with pytest.raises(kind, match=f"seed {seed}") as caught:
        simulate(game_for(trap), range(seed - 300, seed + 201, 100), 20)
    assert caught.value.seed == seed


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("trap", "kind"), [*FAULTS, (Trap.OBSERVE, KeyError), (Trap.CLOSE, EcsError)]
)
def test_an_environment_names_the_seed_and_plays_again_after_a_reset(trap, kind, threads):
    def play(env, seeds):
        env.reset(seed=seeds)
        return [env.step(np.zeros((5, 2), int))[0] for _ in range(10)]

    env = VectorEnv(game_for(trap), 5, threads=threads)
    with pytest.raises(kind) as caught:
        play(env, [1, 2, 3, SEEDS + trap, 4])
    assert caught.value.seed == SEEDS + trap
    with pytest.raises(EcsError, match=r"reset\(\) first"):
        env.step(np.zeros((5, 2), int))
    assert np.array_equal(play(env, 1), play(VectorEnv(game_for(trap), 5), 1))


def test_an_environment_plays_again_after_ctrl_c_in_mid_tick_and_a_reset():
    waiting = []

    @system()
    def interrupt(world):
        if waiting:
            raise waiting.pop()

    game = game_for(Trap.DIVIDE)
    env = VectorEnv(replace(game, schedule=Schedule(*game.schedule.systems, interrupt)), 2)
    actions = np.zeros((2, 2), int)
    env.reset(seed=1)
    expected = env.step(actions)[0]
    waiting.append(KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        env.step(actions)
    env.reset(seed=1)
    assert np.array_equal(env.step(actions)[0], expected)


def test_the_command_prints_the_seed_also_from_another_process(tmp_path, capsys):
    (file := tmp_path / "trapped.py").write_text("from tests.traps import traps\nGAME = traps()\n")
    flags = ["--seed", str(SEEDS - 2), "--matches", "4", "--ticks", "20", "--cores", "2"]
    assert main(["sim", str(file), *flags]) == 1
    said = capsys.readouterr().err
    assert "division by zero" in said
    assert f"(in the match with seed {SEEDS + Trap.DIVIDE})" in said
