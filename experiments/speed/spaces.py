"""The races on the bundled games, and the settings that `tune.py` searches for each tool.

What both tools can set has the same range for both.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from optuna import Trial
from referees import Goal

TUNED = Path(__file__).parent / "tuned"

Entry = dict[str, Any]
"""A tool's `overrides` of rlx's config and, for a peer, its `recipe`."""


class Game(NamedTuple):
    title: str
    world: list[str]  # the same observations for every tool
    goal: Goal
    patience: float  # seconds, in the search
    envs: list[int]
    rewards: Callable[[Trial], list[str]]
    pictures: bool


def _neon_rewards(trial: Trial) -> list[str]:
    return [f"reward.weights.crash={-trial.suggest_float('crash', 0, 4, step=0.25)}"]


def _invaders_rewards(trial: Trial) -> list[str]:
    return [
        "reward=shaped",
        f"reward.shaping={trial.suggest_float('shaping', 0, 3, step=0.25)}",
        f"reward.weights.player_hit={-trial.suggest_float('hit', 0.5, 3, step=0.25)}",
    ]


# Half the default size each way, at which Stable-Baselines3 and rlx both arrive sooner.
SMALL_FRAMES = ["preprocess.resize.width=24", "preprocess.resize.height=12"]
GAMES = {
    "neon": Game(
        "Neon",
        ["env=neon", *SMALL_FRAMES],
        Goal(180, every=256, episodes=20, cap_seconds=10),
        patience=1.5,
        envs=[8, 16, 32, 64],
        rewards=_neon_rewards,
        pictures=True,
    ),
    "invaders": Game(
        "Invaders",
        ["env=invaders"],
        Goal(100, every=2048, episodes=20, cap_seconds=10),
        patience=0.25,
        envs=[32, 64, 128, 256],
        rewards=_invaders_rewards,
        pictures=False,
    ),
}


def tuned(game: str) -> dict[str, Any]:
    """Each tool's winner: its `entry`, and the `parameters` that gave it."""
    return json.loads((TUNED / f"{game}.json").read_bytes())


def _log(trial: Trial, name: str, low: float, high: float) -> float:
    return float(f"{trial.suggest_float(name, low, high, log=True):.2g}")


def _power(trial: Trial, name: str, low: int, high: int) -> int:
    return 2 ** trial.suggest_int(f"log2_{name}", low, high)


class _Common:
    def __init__(self, trial: Trial, game: Game) -> None:
        self.envs = game.envs[trial.suggest_int("envs", 0, len(game.envs) - 1)]
        self.steps = game.goal.every * 30  # which the learning rate falls over
        self.hidden = [_power(trial, "width", 5, 7)] * trial.suggest_int("layers", 0, 2)
        self.lr = _log(trial, "lr", 5e-4, 1e-1)
        self.gamma = trial.suggest_int("gamma_percent", 60, 98, step=2) / 100
        self.world = [*game.rewards(trial), f"agent.gamma={self.gamma}"]

    def ours(self, trial: Trial, agent: dict[str, Any], *more: str) -> Entry:
        standardise = trial.suggest_categorical("standardise", [False, True])
        hidden = str(self.hidden).replace(" ", "")
        own = f"steps={self.steps} num_envs={self.envs} agent.lr={self.lr} network=mlp"
        own += f" network.hidden={hidden} network.standardise={standardise}"
        settings = [f"agent.{key}={value}" for key, value in agent.items()]
        return {"overrides": [*more, *self.world, *own.split(), *settings]}

    def peer(self, recipe: dict[str, Any]) -> Entry:
        network = {"hidden": self.hidden} if self.hidden else {"net_arch": []}
        common = {"envs": self.envs, "steps": self.steps, "gamma": self.gamma, "fused": True}
        falling = {"learning_rate": [self.lr, self.lr / 50]}
        return {"overrides": self.world, "recipe": recipe | common | network | falling}


class _OffPolicy(_Common):
    def __init__(self, trial: Trial, game: Game) -> None:
        super().__init__(trial, game)
        every = game.goal.every
        self.batch_size = _power(trial, "batch_size", 5, 9)
        self.steps_per_update = every // _power(trial, "updates", 2, 7)
        self.warmup = every // _power(trial, "eagerness", 1, 3)
        self.n_step = trial.suggest_int("n_step", 1, 12, log=True)
        self.target_every = trial.suggest_int("target_every", 1, 32, log=True)
        self.exploration = _log(trial, "exploration", 0.01, 0.3)


def rlx_dqn(trial: Trial, game: Game) -> Entry:
    chosen = _OffPolicy(trial, game)
    agent = {
        "batch_size": chosen.batch_size,
        "steps_per_update": chosen.steps_per_update,
        "warmup": chosen.warmup,
        "n_step": chosen.n_step,
        "target.every": chosen.target_every,
        "epsilon.length": chosen.exploration,
        "epsilon.delay": 0,  # Stable-Baselines3's schedule also starts at step 0
        "prioritised": trial.suggest_categorical("prioritised", [False, True]),
        "dueling": trial.suggest_categorical("dueling", [False, True]),
        "munchausen.alpha": trial.suggest_categorical("action_gap", [0, 0.35, 0.7]),
        "caution.share": 0,
    }
    return chosen.ours(trial, agent)


def rlx_a2c(trial: Trial, game: Game) -> Entry:
    chosen = _Common(trial, game)
    agent = {
        "batch_size": chosen.envs * _power(trial, "rounds", 1, 5),
        "loss.value_weight": _log(trial, "value_weight", 0.03, 1),
        "loss.entropy_weight": _log(trial, "entropy", 1e-4, 0.1),
    }
    return chosen.ours(trial, agent, "agent=a2c")


def sb3_dqn(trial: Trial, game: Game) -> Entry:
    chosen = _OffPolicy(trial, game)
    return chosen.peer(
        {
            "algorithm": "DQN",
            "batch_size": chosen.batch_size,
            "buffer_size": chosen.steps,
            "train_freq": max(1, chosen.steps_per_update // chosen.envs),
            "gradient_steps": max(1, chosen.envs // chosen.steps_per_update),
            "learning_starts": chosen.warmup,
            "n_steps": chosen.n_step,
            "target_update_interval": chosen.target_every * chosen.steps_per_update,
            "exploration_fraction": chosen.exploration,
            "exploration_final_eps": 0.01,
        }
    )


def sb3_ppo(trial: Trial, game: Game) -> Entry:
    chosen, rounds = _Common(trial, game), _power(trial, "rounds", 1, 5)
    return chosen.peer(
        {
            "algorithm": "PPO",
            "n_steps": rounds,
            "batch_size": chosen.envs * rounds // _power(trial, "minibatches", 0, 2),
            "n_epochs": trial.suggest_int("epochs", 1, 8, log=True),
            "gae_lambda": trial.suggest_categorical("gae_lambda", [0.5, 0.8, 0.95]),
            "ent_coef": _log(trial, "entropy", 1e-4, 0.1),
            "normalize": not game.pictures and trial.suggest_categorical("normalize", [0, 1]),
        }
    )


TOOLS = {"rlx": rlx_dqn, "rlx A2C": rlx_a2c, "SB3 DQN": sb3_dqn, "SB3 PPO": sb3_ppo}
