"""Turns settings into the agent and the training loop. Building checks them, and writes nothing."""

import copy
import dataclasses
import functools
import pkgutil
from contextlib import ExitStack
from typing import Any

import torch

from rlx.agents.agent import Agent, AgentSpec
from rlx.agents.dqn import DQNOptions
from rlx.agents.policy import Policy
from rlx.common.clock import Cadence, Clock
from rlx.common.seeding import seed_globals, stream
from rlx.common.tree import leaves
from rlx.config import hardware
from rlx.config.build_env import make_chain, make_envs, make_reward
from rlx.config.experiment import Experiment
from rlx.config.groups import built_in_groups, built_in_target
from rlx.config.job import Job
from rlx.config.settings import Settings, parse
from rlx.config.validate import arguments, locate
from rlx.data.replay import ReplayOptions
from rlx.data.rollouts import RolloutOptions
from rlx.data.sampler import DataSpec
from rlx.envs.batch import EnvBatch, LiveEnv
from rlx.envs.python_env import PythonEnv
from rlx.envs.spaces import MAX_COMBINATIONS, action_kind
from rlx.errors import RlxError
from rlx.networks import Encoder
from rlx.preprocess import Chain
from rlx.runs import checkpoint
from rlx.runs.folder import RunFolder
from rlx.training.checkpointer import Checkpointer
from rlx.training.collector import Collector
from rlx.training.evaluator import Evaluator
from rlx.training.live import actor
from rlx.training.live.collector import LiveCollector, LiveEvaluator
from rlx.training.logger import Logger
from rlx.training.loop import Loop
from rlx.training.signals import StopSignals
from rlx.training.validator import Validator


def make_experiment(job: Job, folder: RunFolder, python_env: PythonEnv | None = None) -> Experiment:
    settings = parse(job.config)
    hardware.set_threads(settings.threads)
    seed_globals(settings.seed % 2**32)
    torch.manual_seed(settings.seed % 2**32)  # for a GPU too
    with ExitStack() as on_error:
        envs = make_envs(settings, python_env)
        on_error.callback(envs.close)
        stored_with_many = settings.num_envs > 1 and folder.last.exists()
        if (reason := None if stored_with_many else envs.single_copy()) and settings.num_envs > 1:
            if "num_envs" in job.given:
                raise RlxError(f"num_envs={settings.num_envs}, but {reason}. Set num_envs=1.")
            settings = parse((job := job.changed(["num_envs=1"])).config)
        chain, reward = make_chain(settings, envs), make_reward(settings, envs)
        _require_agent_of_recipe(job, settings)
        agent = make_agent(settings, envs, chain)
        data = DataSpec(
            chain, envs.action_space, settings.num_envs, agent.device, agent.sequence_length
        )
        rng = stream(settings.seed, "sampling")
        sampler = agent.options.make_sampler(settings.replay.capacity, data, rng)
        clock, signals = Clock(settings.budget, settings.schedule), StopSignals()
        collector: Collector
        max_steps = settings.eval.max_steps
        if isinstance(envs, LiveEnv):
            make_parts = functools.partial(_make_actor_parts, settings)
            collector = LiveCollector(envs, agent, clock, signals, make_parts)
            evaluator: Evaluator = LiveEvaluator(collector, chain, settings.seed, max_steps)
        else:
            collector = Collector(envs, chain, reward, settings.num_envs, settings.seed)
            collector.shares_env = bool(reason)
            scoring = envs if reason else make_envs(settings, python_env)
            evaluator = make_evaluator(settings, scoring, chain, single=bool(reason))
            evaluator.between_steps = signals.raise_if_requested
        on_error.pop_all()
    episodes = min(settings.eval.periodic_episodes, settings.eval.episodes)
    cadence = Cadence(clock, settings.eval.every, settings.eval.times)
    validator = Validator(evaluator, envs, episodes, cadence, folder)
    parts = agent, collector, sampler, validator, Logger(folder, clock)
    every, values = settings.checkpoint.every_seconds, dict(leaves(job.stored))
    loop = Loop(*parts, Checkpointer(folder, every, values, *parts, clock), clock, signals)
    best_policy = functools.partial(make_policy, settings, envs, folder)
    unused = find_unused(settings, envs, chain, agent)
    return Experiment(job, settings, folder, loop, best_policy, unused)


def agent_options(settings: Settings) -> tuple[type[Agent], ReplayOptions | RolloutOptions]:
    agent, rest = locate(settings.agent, "agent", Agent)
    return agent, agent.Options(**arguments(agent.Options, rest, "agent"))


def make_agent(settings: Settings, envs: EnvBatch, chain: Chain, *, learns: bool = True) -> Agent:
    """The agent with its initial weights, which come from torch's global random stream."""
    encoder, rest = locate(settings.network, "network", Encoder)
    encoder_arguments = arguments(encoder, rest, "network", supplied=1)

    def make_encoder() -> Encoder:
        try:
            return encoder(chain.space, **encoder_arguments)
        except RlxError as error:
            last = [f"preprocess.{name}" for name in chain.frame_steps][-1:] or ["the env"]
            raise RlxError(f"The network does not fit what {last[0]} gives: {error}") from error

    def mirrored_actions() -> tuple[int, ...] | None:
        if not learns:
            return None  # nothing gets mirrored, so the policy may meet an env that forbids it
        remedy = "Set agent.augment.mirror=false."
        if envs.mirrored_actions is None:
            raise RlxError(f"This env does not declare how mirroring swaps its actions. {remedy}")
        for name, step in chain.steps.items():
            if not step.symmetric:
                raise RlxError(f"preprocess.{name} treats left and right differently. {remedy}")
        return envs.mirrored_actions

    cls, options = agent_options(settings)
    _require_fitting_actions(cls, envs, learns=learns)
    device = hardware.pick_device(settings.device)
    bf16 = hardware.wants_bf16(settings.precision, (options.batch_size, *chain.space.shape), device)
    spaces = chain.space, envs.action_space
    spec = AgentSpec(*spaces, make_encoder, mirrored_actions, device, bf16, settings.accelerate)
    with hardware.within_memory():
        agent = cls(spec, options, stream(settings.seed, "exploration"))
    agent.prepare()
    return agent


def make_evaluator(
    settings: Settings, envs: EnvBatch, chain: Chain, *, single: bool = True
) -> Evaluator:
    """`single` is whether only one copy of the env can play at a time."""
    copies = 1 if single else settings.eval.num_envs
    return Evaluator(envs, chain, settings.seed, copies, settings.eval.max_steps)


def make_policy(settings: Settings, envs: EnvBatch, folder: RunFolder) -> Policy:
    """The run's best."""
    chain = make_chain(settings, envs)
    with torch.random.fork_rng(devices=[]):  # the initial weights are about to be replaced
        agent = make_agent(settings, envs, chain, learns=False)
    hint = f"Make the env with the settings under `env` in {folder.config}."
    with checkpoint.load(folder, folder.best) as best:
        return Policy(agent, chain, envs, copy.deepcopy(best), settings.seed, hint)


def _make_actor_parts(settings: Settings) -> actor.Parts:
    hardware.set_threads(1)
    envs = make_envs(settings := dataclasses.replace(settings, device="cpu"))
    chain = make_chain(settings, envs)
    return actor.Parts(
        make_agent(settings, envs, chain, learns=False),
        Collector(envs, chain, make_reward(settings, envs), 1, settings.seed),
        make_evaluator(settings, envs, chain),
        Clock(settings.budget, settings.schedule),
    )


def find_unused(settings: Settings, envs: EnvBatch, chain: Chain, agent: Agent) -> dict[str, str]:
    encoder = next((part for part in agent.modules() if isinstance(part, Encoder)), None)
    owners: dict[str, Any] = {"env": envs, "preprocess": chain, "network": encoder, "agent": agent}
    unused = settings.unused_settings() | agent.options.unused_settings()
    for section, owner in owners.items():
        if owner is not None:
            unused |= {f"{section}.{name}": why for name, why in owner.unused_settings().items()}
    return unused | ({"eval.num_envs": why} if (why := envs.single_copy()) else {})


def _require_agent_of_recipe(job: Job, settings: Settings) -> None:
    """Otherwise the complaint would be of some setting that the user never wrote."""
    recipe, agent = job.choices.get("experiment"), locate(settings.agent, "agent", Agent)[0]
    if recipe in built_in_groups()["experiment"] and not issubclass(agent.Options, DQNOptions):
        parts = (f"{group}={job.choices[group]}" for group in ("env", "network", "reward"))
        raise RlxError(
            f"experiment={recipe} sets DQN's options, so it cannot take "
            f"agent={job.choices['agent']}. Leave it out, and name the parts of it that you "
            f"want, such as {' '.join(parts)}."
        )


def _require_fitting_actions(agent: type[Agent], envs: EnvBatch, *, learns: bool) -> None:
    kind = action_kind(envs.action_space)
    if agent.action_kinds is None or kind in agent.action_kinds:
        return
    if kind is None:
        raise RlxError(
            f"None of rlx's agents handles the action space {envs.action_space}. They take "
            f"discrete spaces of up to {MAX_COMBINATIONS:,} combinations, or one Box of floats "
            "with finite bounds. Wrap the env to have one of those. An EnvBatch must itself give "
            "Discrete, or a float32 vector from -1 to 1."
        )
    takes = " or ".join(agent.action_kinds)
    problem = f"This agent takes {takes} actions, but this env's are {kind}."
    if not learns:
        raise RlxError(f"{problem} A run can only play an env with the actions that it learned.")
    able = [name for name, cls in built_in_agents().items() if kind in (cls.action_kinds or ())]
    raise RlxError(f"{problem} These agents can play it: agent={', agent='.join(able)}.")


def built_in_agents() -> dict[str, type[Agent]]:
    """Each preset's class."""
    names = built_in_groups()["agent"]
    return {name: pkgutil.resolve_name(built_in_target("agent", name)) for name in names}
