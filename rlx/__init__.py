"""Deep reinforcement learning on games. Importing rlx registers its games with Gymnasium."""

import importlib
import os
from typing import TYPE_CHECKING, Any

import gymnasium

if TYPE_CHECKING:
    from rlx.api import Run, evaluate, load_policy, make_env, resume, train

__version__ = "0.3.0.dev0"
__all__ = ["Run", "evaluate", "load_policy", "make_env", "resume", "train"]

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

gymnasium.register("rlx/Neon-v0", entry_point="rlx.envs.neon:NeonEnv")
gymnasium.register("rlx/NeonAnalog-v0", entry_point="rlx.envs.neon:AnalogNeonEnv")
gymnasium.register("rlx/Invaders-v0", entry_point="rlx.envs.invaders:InvadersEnv")


def __getattr__(name: str) -> Any:
    """The API is imported on first use, so that `rlx --help` need not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'rlx' has no attribute '{name}'")
    return getattr(importlib.import_module("rlx.api"), name)
