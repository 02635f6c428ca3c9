"""Envs small enough to reason about, and a quick way to build rlx's parts around them."""

import copy
import functools
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import torch
from gymnasium.spaces import Box, Discrete

from rlx.agents.agent import Iteration
from rlx.common.clock import Budget, Cadence, Clock
from rlx.common.seeding import stream
from rlx.config import hydra_app
from rlx.config.build import make_agent
from rlx.config.build_env import make_chain, make_reward
from rlx.config.settings import parse
from rlx.data.sampler import DataSpec
from rlx.envs.gym_batch import GymBatch
from rlx.runs.folder import RunFolder
from rlx.training.checkpointer import Checkpointer
from rlx.training.collector import Collector
from rlx.training.evaluator import Evaluator
from rlx.training.logger import Logger
from rlx.training.loop import Loop
from rlx.training.signals import StopSignals
from rlx.training.validator import Validator


class Numbered(gym.Env):
    """Shows [the episode's tag, its time, the sum of its actions], and pays the time.

    The tag comes from the seed, and decides the length. Even tags end, odd ones run out of time.
    """

    observation_space = Box(0, 2**24, (3,), np.float32)

    def __init__(self, shortest=2, longest=7):
        self.action_space = Discrete(3)
        self.shortest, self.longest = shortest, longest

    def length(self, tag):
        return self.shortest + int(tag) // 2 % (self.longest - self.shortest + 1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.tag, self.time, self.moved = int(self.np_random.integers(2**24)), 0, 0
        return self.frame(), {}

    def step(self, action):
        self.time += 1
        self.moved += action
        over = self.time >= self.length(self.tag)
        return self.frame(), self.time, over and self.tag % 2 == 0, over and self.tag % 2 == 1, {}

    def frame(self):
        return np.array([self.tag, self.time, self.moved], np.float32)


class Static(gym.Env):
    """Random observations from any space, for five steps. It keeps the actions that it gets."""

    def __init__(self, observation_space=None, action_space=None, **declared):
        self.observation_space = copy.deepcopy(observation_space or Box(-1, 1, (4,)))
        self.action_space = action_space or Discrete(3)
        self.received = []
        vars(self).update(declared)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.observation_space.seed(seed)
        self.time = 0
        return self.observation_space.sample(), {}

    def step(self, action):
        self.received.append(copy.deepcopy(action))
        self.time += 1
        return self.observation_space.sample(), 1.0, self.time == 5, False, {}


def pictures(*shape):
    return Box(0, 255, shape, np.uint8)


def clock_at(steps=0, episodes=0, updates=0, budget=1000):
    clock = Clock(Budget(budget, None), Budget(budget, None))
    clock.steps, clock.episodes, clock.updates = steps, episodes, updates
    return clock


@functools.cache
def _composed(overrides):
    return hydra_app.compose(overrides).config


def composed(*overrides, changes=None):
    """The settings for a command line. Composing is slow, so `changes` are made to its result."""
    config = copy.deepcopy(_composed(overrides))
    for key, value in (changes or {}).items():
        *path, last = key.split(".")
        functools.reduce(dict.__getitem__, path, config)[last] = copy.deepcopy(value)
    return parse(config)


PLAIN = {
    "agent.return_scale": None,
    "precision": "fp32",
    "device": "cpu",
    "steps": 1000,
    "schedule": {"steps": 1000, "episodes": None},
    "num_envs": 1,
    "replay.capacity": 2000,
    "preprocess": {},
    "network": {"_target_": "rlx.networks.Mlp", "hidden": []},
    "agent.lr": 0.01,
    "agent.batch_size": 8,
    "agent.gamma": 0.5,
    "agent.optimizer.name": "adam",
    "agent.optimizer.weight_decay": 0,
    "agent.optimizer.clip_norm": None,
    "agent.optimizer.clip_value": None,
}
"""A linear network. With an agent's own below, it pins every number that tuning may move."""
OFF_POLICY = {"agent.warmup": 0, "agent.steps_per_update": 1}
EPSILON = {"start": 0.5, "end": 0.5, "length": 1, "unit": "budget", "shape": "linear"}
OWN = {
    "dqn_classic": OFF_POLICY
    | {"agent.target": {"every": 1000, "unit": "updates", "tau": 1}, "agent.epsilon": EPSILON},
    "td3": OFF_POLICY,
    "ddpg": OFF_POLICY,
    "rainbow": OFF_POLICY,
    "a2c": {},
    "ppo": {"agent.epochs": 2, "agent.minibatches": 2},
}

BATCH_NORM_CNN = {
    "_target_": "rlx.networks.Cnn",
    "convolutions": [{"channels": 2, "kernel": 3, "stride": 2}],
    "hidden": [],
    "batch_norm": True,
}


def assemble(make_env, changes=None, preset="dqn_classic"):
    """The parts of a run on a toy env, with `changes` to the plain settings by dotted key."""
    base = "env=gym", "env.id=CartPole-v1", f"agent={preset}", "reward=native"
    settings = composed(*base, changes=PLAIN | OWN[preset] | (changes or {}))
    torch.manual_seed(settings.seed)
    envs = GymBatch(make_env)
    chain, reward = make_chain(settings, envs), make_reward(settings, envs)
    agent = make_agent(settings, envs, chain)
    spec = DataSpec(
        chain, envs.action_space, settings.num_envs, agent.device, agent.sequence_length
    )
    rng = stream(settings.seed, "sampling")
    return SimpleNamespace(
        make_env=make_env,
        envs=envs,
        chain=chain,
        agent=agent,
        sampler=agent.options.make_sampler(settings.replay.capacity, spec, rng),
        collector=Collector(envs, chain, reward, settings.num_envs, settings.seed),
        clock=Clock(settings.budget, settings.schedule),
    )


def store(parts, transitions):
    for transition in transitions:
        parts.sampler.storage.add(transition)


def collect(parts, rounds):
    """Step every env that often, after starting them if need be."""
    if not parts.sampler.storage.written:
        store(parts, parts.collector.start())
    for _ in range(rounds):
        store(parts, parts.collector.step(parts.agent, parts.clock))
    return parts


def loop_of(parts, path):
    """The real training loop around the parts, started. It evaluates once, at the end."""
    folder, clock = RunFolder(path), parts.clock
    evaluator = Evaluator(GymBatch(parts.make_env), parts.chain, 0, 1, 100)
    validator = Validator(evaluator, parts.envs, 1, Cadence(clock, 10**9, 1), folder)
    members = parts.agent, parts.collector, parts.sampler, validator, Logger(folder, clock)
    loop = Loop(*members, Checkpointer(folder, 60, {}, *members, clock), clock, StopSignals())
    with folder.creating({}, {}):
        loop.logger.start()
    loop.store(parts.collector.start())
    return loop


def snapshot(module):
    return {name: tensor.clone() for name, tensor in module.state_dict().items()}


def changed(module, before):
    """The names of the module's weights and statistics that differ from a snapshot."""
    return {name for name, now in module.state_dict().items() if not now.equal(before[name])}


def train(parts, rounds=6):
    """One update after every eight steps. Gives the weights and the actions that were taken."""
    for _ in range(rounds):
        collect(parts, 8)
        parts.agent.training_step(Iteration(parts.clock, parts.sampler.batches(parts.clock, 1)))
    return parts.agent.state_dict(), parts.sampler.storage.actions


def assert_taping_changes_nothing(make_env, changes=None, preset="dqn_classic"):
    results = []
    for accelerate in (True, False):
        parts = assemble(make_env, (changes or {}) | {"accelerate": accelerate}, preset)
        before = snapshot(parts.agent.network)
        results.append(train(parts))
        assert parts.agent.accelerated == accelerate and changed(parts.agent.network, before)
    torch.testing.assert_close(*results, rtol=0, atol=0)
