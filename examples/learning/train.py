"""Train a side of Hoops, or of Pong, against the bots with Stable-Baselines3's PPO.

pip install -c constraints.txt -e ".[training]"
python examples/learning/train.py hoops trained
backcourt play hoops --bots 2=trained/policy.py
"""

import json
import shutil
import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import cyclopts
import numpy as np
import policy
import torch
from gymnasium.spaces import MultiDiscrete
from matplotlib.figure import Figure
from rich.progress import Progress
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecEnv

from games.hoops import HOOPS, Tally
from games.learning import VectorEnv
from games.pong import PONG

LEARNERS, ROLLOUT = 1024, 16
TEST_MATCHES, TEST_SEED, TEST_STEPS = 100, 10**9, 6000
Count = Annotated[int, cyclopts.Parameter(validator=cyclopts.validators.Number(gte=1))]


def lead(game, world, seat):
    score = game.results(world).score.astype(float)
    side = seat * 2 // game.seats
    return score[:, side] - score[:, 1 - side]


def hoops_reward(world, seat):
    """Reward a shot by its chance as it leaves the hand, which is sooner and surer than a basket.

    Shots come seldom, so also reward being near the ball, moving it up, and the holder's chance.
    """
    seen, (tally,) = HOOPS.observe(world, seat), world.grid(Tally)
    ours = np.where(np.arange(HOOPS.seats) // 2 == seat // 2, 1, -1)
    promised = (2 * tally.expected_made + tally.threes) @ ours
    up_court = seen[:, 0] + seen[:, 5] / 2.25  # The ball's x, with the baselines at ±1.
    return promised + 0.3 * up_court - 0.05 * seen[:, 7] + 0.5 * seen[:, 14] * seen[:, 15]


def pong_reward(world, seat):
    seen = PONG.observe(world, seat)
    return lead(PONG, world, seat) - 0.5 * np.abs(seen[:, 3] - seen[:, 0])


TASKS = {
    "hoops": (replace(HOOPS, reward=hoops_reward), (0, 1), 16_000_000),
    "pong": (replace(PONG, reward=pong_reward), (0,), 1_000_000),
}
"""The game with its shaped reward, the learners' seats, and the steps to train for."""


class Adapter(VecEnv):
    """Stable-Baselines3 has a vector API of its own, a little older than Gymnasium's."""

    def __init__(self, game, seats, bots):
        self.envs = envs = VectorEnv(
            game,
            LEARNERS // len(seats),
            seats=seats,
            bots=bots,
            repeat=policy.REPEAT,
            autoreset_mode="SameStep",
        )
        self.by_possession = game.name == "hoops"
        sizes, self.press = policy.MENUS[game.name]
        super().__init__(envs.num_envs, envs.single_observation_space, MultiDiscrete(sizes))

    def reset(self):
        self.seen, _ = self.envs.reset(seed=self._seeds[0])
        self.attackers = np.zeros(self.num_envs)
        return self.seen

    def step_async(self, actions):
        self.choices = actions

    def step_wait(self):
        self.seen, rewards, ended, _, _ = self.envs.step(self.press(self.seen, self.choices))
        if self.by_possession:
            ended = ended | self.turned_over()
        return self.seen, rewards, ended, [{}] * self.num_envs

    def turned_over(self):
        """End an episode with each possession, or a beginner learns to stall with the ball."""
        possession, playing = self.seen[:, 14], self.seen[:, 22]
        turned = (possession * self.attackers < 0) | (playing == 0)
        self.attackers = np.where(possession, possession, self.attackers)
        return turned

    def close(self):
        self.envs.close()

    def get_attr(self, attr_name, indices=None):
        return [getattr(self.envs, attr_name)] * self.num_envs

    def env_is_wrapped(self, wrapper_class, indices=None):
        return [False] * self.num_envs

    set_attr = env_method = None  # Stable-Baselines3 declares these methods; PPO calls neither.


def evaluate(game, seats, bots, layers):
    """Return the share of wins and the mean lead, in matches that training never sees."""
    envs = VectorEnv(
        game,
        TEST_MATCHES,
        seats=seats,
        bots=bots,
        repeat=policy.REPEAT,
        max_episode_steps=TEST_STEPS,
    )
    seen, _ = envs.reset(seed=TEST_SEED)
    wins, leads, playing = 0, 0, np.ones(envs.num_envs, bool)
    while playing.any():
        seen, _, terminated, truncated, infos = envs.step(policy.act(game.name, layers, seen))
        if (ended := playing & (terminated | truncated)).any():
            ours, theirs = infos["score"][ended].sum(axis=0).tolist()
            wins, leads = wins + int((infos["winner"][ended] == 1).sum()), leads + ours - theirs
            playing &= ~ended
    return wins / envs.num_envs, leads / envs.num_envs


class Monitor(BaseCallback):
    """Moves the progress bar. Now and then it tests the policy, and saves it and the curve."""

    def __init__(self, game, seats, bots, steps, checks, folder, bar):
        super().__init__()
        self.game, self.seats, self.bots, self.folder, self.bar = game, seats, bots, folder, bar
        self.interval = steps / checks
        self.task, self.curve = bar.add_task(f"Training {game.name}", total=steps), []

    def _on_step(self):
        self.bar.update(self.task, completed=self.num_timesteps)
        return True

    def _on_rollout_start(self):
        if self.num_timesteps >= len(self.curve) * self.interval:
            self.check()

    def _on_training_end(self):
        self.check()

    def check(self):
        network = self.model.policy
        tensors = [*network.mlp_extractor.policy_net.parameters(), *network.action_net.parameters()]
        layers = [each.detach().numpy() for each in tensors]
        wins, lead = evaluate(self.game, self.seats, self.bots, layers)
        steps, seconds = self.num_timesteps, time.process_time()
        self.curve.append({"steps": steps, "cpu_seconds": seconds, "wins": wins, "lead": lead})
        print(
            f"{steps:>11,} steps, {seconds:4.0f} s of CPU: won {wins:4.0%}, lead {lead:+5.1f}",
            flush=True,
        )
        np.savez(self.folder / "weights.npz", *layers, game=self.game.name)
        (self.folder / "curve.json").write_text(json.dumps(self.curve))
        plot(self.curve, self.folder / "curve.png")


def plot(curve, path):
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    millions = [point["steps"] / 1e6 for point in curve]
    wins, lead = figure.subplots(1, 2)
    wins.plot(millions, [100 * point["wins"] for point in curve], "o-")
    wins.set(xlabel="million steps", ylabel="% won against the bots", ylim=(-3, 103))
    lead.plot(millions, [point["lead"] for point in curve], "o-")
    lead.set(xlabel="million steps", ylabel="mean lead, in points")
    figure.savefig(path, metadata={"Software": None})


def train(
    game: Literal["hoops", "pong"],
    folder: Path,
    /,
    *,
    bots: Literal["easy", "normal", "hard"] = "normal",
    steps: Count | None = None,
    checks: Count = 10,
    seed: int = 0,
    threads: Count = 1,
):
    """Train a policy, and write policy.py, its weights and a plot into a folder.

    Args:
        game: What to learn.
        folder: Where to write. It is made if need be, and must hold no earlier policy.
        bots: Whom to train and test against.
        steps: How many decisions to learn from. By default, enough to beat the bots.
        checks: How many times to test and save it, besides once at the start.
        seed: For the network and the matches.
        threads: How many threads PyTorch may use. The network is too small to gain much.
    """
    if (folder / "policy.py").exists():
        raise SystemExit(f"{folder} already holds a policy.py; name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(policy.__file__, folder)
    torch.set_num_threads(threads)
    torch.distributions.Distribution.set_default_validate_args(False)
    shaped, seats, usual_steps = TASKS[game]
    steps = steps or usual_steps
    model = PPO(
        "MlpPolicy",
        Adapter(shaped, seats, bots),
        learning_rate=lambda left: 2e-3 * max(left, 0.05),
        n_steps=ROLLOUT,
        batch_size=2048,
        n_epochs=2,
        gamma=0.98,
        gae_lambda=0.9,
        ent_coef=0.005,
        policy_kwargs={
            "net_arch": [128, 128],
            "activation_fn": torch.nn.ReLU,
            "optimizer_kwargs": {"eps": 1e-5, "fused": True},
        },
        seed=seed,
        device="cpu",
    )
    with Progress() as bar:
        model.learn(steps, Monitor(shaped, seats, bots, steps, checks, folder, bar))
    print(f"To play against it: backcourt play {game} --bots 2={folder / 'policy.py'}")


if __name__ == "__main__":
    cyclopts.run(train)
