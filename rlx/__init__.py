"""Deep Q-learning experiments on games. Importing rlx registers its games with Gymnasium."""

import os
from typing import TYPE_CHECKING

import gymnasium

if TYPE_CHECKING:
    from rlx.policy import Policy

__version__ = "0.2.0"
__all__ = ["load_policy"]

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

gymnasium.register("rlx/Neon-v0", entry_point="rlx.envs.neon:NeonEnv")
gymnasium.register("rlx/NeonAnalog-v0", entry_point="rlx.envs.neon:AnalogNeonEnv")
gymnasium.register("rlx/Invaders-v0", entry_point="rlx.envs.invaders:InvadersEnv")


def load_policy(run: str | os.PathLike[str], *, trust: bool = False) -> Policy:
    """The best policy of a run folder: call `reset()`, then `policy(raw_observation)` each step.

    A run whose config names code from outside rlx loads only with `trust=True`.
    """
    from rlx.policy import load  # late, as it brings in torch

    return load(run, trust=trust)
