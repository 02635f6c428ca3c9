"""What the benchmark measures, on which settings, and beside which peers."""

from dataclasses import asdict, dataclass
from typing import Any

import recipes
from parts import compose
from recipes import Recipe
from referees import Goal
from spaces import GAMES, tuned

FIRST_SEED = 100

PLAIN_DQN = [
    "agent=dqn_classic",
    "agent.lr=1e-4",
    "agent.gamma=0.99",
    "agent.epsilon.start=0.05",
    "agent.epsilon.end=0.05",
    "agent.target.every=1000",
    "agent.warmup=256",
    "replay.capacity=10000",
    "steps=1000000000",
]
BLOG_MLP = ["env=invaders", "env.observation=blog", "network=blog_mlp", "reward=blog", *PLAIN_DQN]
BLOG_MLP += ["agent.batch_size=64", "precision=fp32"]
ATARI = ["env=atari", "env.id=Pong", "env.sticky_actions=0", "num_envs=1"]
"""Both tools play the env that these build."""
PONG = [*ATARI, "network=nature_cnn", *PLAIN_DQN]
PONG += ["agent.batch_size=32", "agent.steps_per_update=4"]
SB3_CLIPPING = "agent.optimizer.clip_norm=10"
"""Stable-Baselines3 cannot turn it off, so rlx turns it on."""


@dataclass(frozen=True)
class Comparison:
    """`ours` beside the best of `peers`, by `figure`."""

    figure: str
    ours: str
    peers: list[str]


@dataclass(frozen=True)
class Row:
    title: str
    contenders: dict[str, dict[str, Any]]  # what measure.py is given, but for the seed
    comparisons: list[Comparison]
    repeats: int = 3


def all_rows() -> dict[str, Row]:
    """The longest first, so that two lanes finish together."""
    return {
        "paper": _paper(),
        "td3": _pendulum("TD3"),
        "ddpg": _pendulum("DDPG"),
        "acrobot": _gym("Acrobot-v1", Goal(-100, 1000, 20, 120, 101), recipes.ACROBOT),
        "cartpole": _gym("CartPole-v1", Goal(475, 1000, 20, 60), recipes.CARTPOLE),
        "neon": _game("neon", ["rlx"]),
        "invaders": _game("invaders", ["rlx", "rlx A2C"]),
        "mlp-1": _mlp(1),
        "mlp-16": _mlp(16),
        "pong": _pong(),
        "replay": _replay(),
        "update-mlp": _update("the blog's MLP", BLOG_MLP),
        "update-cnn": _update("Nature CNN, fp32", [*PONG, "precision=fp32"]),
    }


def _same_work(overrides: list[str]) -> Recipe:
    """The peer's settings for the work that rlx does with these."""
    config = compose(overrides).config
    agent, envs, network = config["agent"], config["num_envs"], config["network"]
    layers = (
        {"policy": "CnnPolicy"} if "convolutions" in network else {"net_arch": network["hidden"]}
    )
    return layers | {
        "algorithm": "DQN",
        "envs": envs,
        "steps": config["steps"],
        "learning_rate": agent["lr"],
        "batch_size": agent["batch_size"],
        "gamma": agent["gamma"],
        "buffer_size": config["replay"]["capacity"],
        "learning_starts": agent["warmup"],
        "train_freq": agent["steps_per_update"] // envs,
        "target_update_interval": agent["target"]["every"] * agent["steps_per_update"],
        "exploration_initial_eps": agent["epsilon"]["start"],
        "exploration_final_eps": agent["epsilon"]["end"],
    }


def _paces(ours: dict[str, list[str]], skip: int) -> dict[str, dict[str, Any]]:
    pace = {"kind": "pace", "skip": skip, "seconds": 5}
    paces = {name: pace | {"overrides": [*lines, SB3_CLIPPING]} for name, lines in ours.items()}
    first = next(iter(paces.values()))
    recipe = _same_work(first["overrides"])
    return paces | {
        "SB3 DQN": first | {"recipe": recipe},
        "SB3 DQN, fused Adam": first | {"recipe": recipe | {"fused": True}},
    }


def _mlp(envs: int) -> Row:
    overrides = [*BLOG_MLP, f"num_envs={envs}", f"agent.steps_per_update={envs}"]
    return Row(
        f"the blog's MLP on Invaders, {envs} env{'s' * (envs > 1)}",
        _paces({"rlx": overrides}, skip=256 + 100 * envs),
        [
            Comparison("steps_per_second", "rlx", ["SB3 DQN"]),
            Comparison("steps_per_second", "rlx", ["SB3 DQN, fused Adam"]),
        ],
    )


def _pong() -> Row:
    ours = {f"rlx {precision}": [*PONG, f"precision={precision}"] for precision in ("fp32", "bf16")}
    return Row(
        "Nature CNN on Pong",
        _paces(ours, skip=300),
        [
            Comparison("steps_per_second", "rlx fp32", ["SB3 DQN"]),
            Comparison("steps_per_second", "rlx bf16", ["SB3 DQN"]),
            Comparison("steps_per_second", "rlx fp32", ["SB3 DQN, fused Adam"]),
        ],
    )


def _races(
    world: list[str], own: list[str], goal: Goal, peers: dict[str, Recipe]
) -> dict[str, dict[str, Any]]:
    race = {"kind": "race", "goal": asdict(goal), "overrides": world}
    return {"rlx": race | {"overrides": [*world, *own]}} | {
        f"SB3 {name}": race | {"recipe": recipe | {"algorithm": name}}
        for name, recipe in peers.items()
    }


def _gym(task: str, goal: Goal, peers: dict[str, Recipe]) -> Row:
    return Row(
        f"to {goal.score} on {task}",
        _races(["env=gym", f"env.id={task}"], [], goal, peers),
        [Comparison("seconds", "rlx", ["SB3 DQN"]), Comparison("seconds", "rlx", ["SB3 PPO"])],
        repeats=5,
    )


def _pendulum(agent: str) -> Row:
    goal, own = Goal(-170, 1000, 50, 200), [f"agent={agent.lower()}", "steps=20000"]
    return Row(
        f"to {goal.score} on Pendulum-v1, {agent}",
        _races(["env=gym", "env.id=Pendulum-v1"], own, goal, {agent: recipes.PENDULUM}),
        [Comparison("seconds", "rlx", [f"SB3 {agent}"])],
    )


def _tuned_races(name: str, goal: Goal, *world: str) -> dict[str, dict[str, Any]]:
    race = {"kind": "race", "goal": asdict(goal)}
    return {
        tool: race | entry | {"overrides": [*GAMES[name].world, *world, *entry["overrides"]]}
        for tool, entry in ((tool, winner["entry"]) for tool, winner in tuned(name).items())
    }


def _game(name: str, ours: list[str]) -> Row:
    game, peers = GAMES[name], ["SB3 DQN", "SB3 PPO"]
    races = _tuned_races(name, game.goal)
    return Row(
        f"to {game.goal.score} on {game.title}",
        {tool: races[tool] for tool in (*ours, *peers)},
        [Comparison("seconds", tool, peers) for tool in ours],
        repeats=9,  # they are short, and luck counts for much
    )


def _paper() -> Row:
    goal = Goal(55, every=250, episodes=20, cap_seconds=300)
    ours = _tuned_races("neon", goal, "env.track=fixed")["rlx"]
    return Row(
        f"to {goal.score} on Neon's fixed track",
        {"neon_paper": ours | {"overrides": ["experiment=neon_paper"]}, "rlx": ours},
        [Comparison("steps", "rlx", ["neon_paper"]), Comparison("seconds", "rlx", ["neon_paper"])],
    )


def _replay() -> Row:
    ours = {"kind": "replay", "overrides": ATARI}
    recipe = {"algorithm": "DQN", "policy": "CnnPolicy", "envs": 1, "buffer_size": 10_000}
    return Row(
        "replay on Atari",
        {"rlx": ours, "SB3 DQN": ours | {"recipe": recipe}},
        [Comparison("bytes_per_step", "rlx", ["SB3 DQN"])],
        repeats=1,
    )


def _update(title: str, overrides: list[str]) -> Row:
    ours = {"kind": "update", "overrides": overrides, "seconds": 3}
    return Row(
        f"one update, {title}",
        {"rlx": ours, "bare PyTorch": ours | {"bare": True}},
        [Comparison("microseconds", "rlx", ["bare PyTorch"])],
        repeats=5,
    )
