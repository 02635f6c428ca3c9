"""Builds the env, the preprocessing chain, the reward scheme and the judge from a config."""

import functools
from typing import Any

import gymnasium as gym

from rlx.config.settings import Settings
from rlx.config.targets import TARGET, build, locate
from rlx.config.validate import arguments
from rlx.envs.batch import EnvBatch
from rlx.envs.gym_batch import GymBatch
from rlx.envs.rewards import Reward
from rlx.preprocess import Auto, Chain, Step
from rlx.training.evaluation import Judge


def env_class(settings: Settings) -> tuple[Any, dict[str, Any]]:
    """The env's class, and its checked arguments."""
    target, rest = locate(settings.env, "env", EnvBatch, gym.Env)
    return target, arguments(target, rest, "env")


def make_envs(settings: Settings) -> EnvBatch:
    target, given = env_class(settings)
    make = functools.partial(target, **given)
    return make() if issubclass(target, EnvBatch) else GymBatch(make, _wants_unit_range(settings))


def _wants_unit_range(settings: Settings) -> bool:
    """An agent that declares no `action_kinds` gets a Box in the env's own units."""
    if str(settings.agent.get(TARGET)).startswith("rlx."):  # known without importing torch
        return True
    from rlx.agents.agent import Agent

    return locate(settings.agent, "agent", Agent)[0].action_kinds is not None


def make_chain(settings: Settings, envs: EnvBatch) -> Chain:
    steps = {
        name: build(node, f"preprocess.{name}", (Step, Auto))
        for name, node in settings.preprocess.items()
        if node is not None
    }
    return Chain(steps, envs.observation_space)


def make_reward(settings: Settings, envs: EnvBatch) -> Reward:
    return build(settings.reward, "reward", (Reward,), envs.events)


def make_judge(settings: Settings, envs: EnvBatch, chain: Chain) -> Judge:
    copies = 1 if envs.single_copy() else settings.eval.num_envs
    return Judge(envs, chain, settings.seed, copies, settings.eval.max_steps)
