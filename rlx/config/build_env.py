"""Turns settings into envs, their preprocessing and their rewards. It needs no torch."""

import functools
from typing import Any

import gymnasium as gym

from rlx.config.settings import Settings
from rlx.config.validate import arguments, instantiate, locate
from rlx.envs.batch import EnvBatch
from rlx.envs.gym_batch import GymBatch
from rlx.envs.python_env import PythonEnv, python_batch
from rlx.envs.rewards import Reward
from rlx.preprocess import Auto, Chain, Step


def env_class(settings: Settings) -> tuple[Any, dict[str, Any]]:
    """The env's class, and its checked arguments."""
    target, rest = locate(settings.env, "env", EnvBatch, gym.Env)
    return target, arguments(target, rest, "env")


def make_envs(settings: Settings, python_env: PythonEnv | None = None) -> EnvBatch:
    """`python_env` takes the place of the one that the settings name."""
    if python_env is not None:
        return python_batch(python_env, _wants_unit_range(settings))
    target, given = env_class(settings)
    make = functools.partial(target, **given)
    return make() if issubclass(target, EnvBatch) else GymBatch(make, _wants_unit_range(settings))


def _wants_unit_range(settings: Settings) -> bool:
    """An agent that declares no `action_kinds` gets a Box in the env's own units."""
    from rlx.agents.agent import Agent

    return locate(settings.agent, "agent", Agent)[0].action_kinds is not None


def make_chain(settings: Settings, envs: EnvBatch) -> Chain:
    steps = {
        name: instantiate(node, f"preprocess.{name}", (Step, Auto))
        for name, node in settings.preprocess.items()
        if node is not None
    }
    return Chain(steps, envs.observation_space)


def make_reward(settings: Settings, envs: EnvBatch) -> Reward:
    return instantiate(settings.reward, "reward", (Reward,), envs.events)
