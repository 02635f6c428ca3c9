"""Decides whether a saved config may be used without the user's say-so."""

from typing import Any

from rlx.config.targets import TARGET
from rlx.config.tree import leaves
from rlx.errors import RlxError

LIVE = "rlx.envs.screen.ScreenEnv"
BUILT_IN = frozenset(
    {
        "rlx.agents.a2c.A2C",
        "rlx.agents.dqn.DQN",
        "rlx.agents.td3.TD3",
        "rlx.envs.atari.Atari",
        "rlx.envs.gym_task.GymTask",
        "rlx.envs.invaders.Invaders",
        "rlx.envs.neon.AnalogNeonEnv",
        "rlx.envs.neon.NeonEnv",
        "rlx.envs.rewards.Reward",
        "rlx.envs.rewards.Shaped",
        "rlx.networks.Auto",
        "rlx.networks.Cnn",
        "rlx.networks.Mlp",
        "rlx.preprocess.Auto",
        "rlx.preprocess.ChannelsLast",
        "rlx.preprocess.Crop",
        "rlx.preprocess.Difference",
        "rlx.preprocess.Flatten",
        "rlx.preprocess.Grey",
        "rlx.preprocess.Invert",
        "rlx.preprocess.Median",
        "rlx.preprocess.Resize",
        "rlx.preprocess.SaltAndPepper",
        "rlx.preprocess.Silhouette",
        "rlx.preprocess.Stack",
        "rlx.preprocess.Threshold",
    }
)
"""Whole names, not a prefix: `rlx.os.system` also starts with `rlx.`."""


def objection(config: dict[str, Any]) -> str | None:
    """What in the config could act outside rlx, if anything."""
    for key, value in leaves(config):
        if value == LIVE:
            return "plays a live game: it presses keys, and may launch a program"
        foreign_class = key.endswith(TARGET) and not (isinstance(value, str) and value in BUILT_IN)
        foreign_module = key.startswith("env.") and isinstance(value, str) and ":" in value
        resolver = isinstance(value, str) and "${" in value
        if foreign_class or foreign_module or resolver:
            return f"has {key}={value!r}, which could run code from outside rlx"
    return None


def require_built_in(config: dict[str, Any]) -> None:
    if reason := objection(config):
        raise RlxError(
            f"This run {reason}. If you trust its config.yaml, add --trust (in Python, trust=True)."
        )
