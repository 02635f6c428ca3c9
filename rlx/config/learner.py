"""Builds the agent and its replay from their config nodes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from torch import nn

from rlx.agents.agent import Agent, Task
from rlx.config import hardware
from rlx.config.action_check import require_fitting_actions
from rlx.config.settings import Settings
from rlx.config.targets import locate
from rlx.config.validate import arguments
from rlx.console import format_bytes
from rlx.envs.batch import EnvBatch
from rlx.errors import RlxError
from rlx.networks import Encoder
from rlx.preprocess import Chain
from rlx.replay import Replay
from rlx.replay.feeding import Feeding, Steps
from rlx.replay.memory import available_memory
from rlx.seeding import stream

WEIGHT_COPIES = 5
"""The weights, their target, their gradients, and Adam's two averages."""


def agent_options(settings: Settings) -> tuple[type[Agent], Feeding]:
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

    agent, options = agent_options(settings)
    require_fitting_actions(agent, envs.action_space, learns=learns)
    device = hardware.pick_device(settings.device)
    bf16 = hardware.wants_bf16(settings.precision, (options.batch_size, *chain.space.shape), device)
    task = Task(chain.space, envs.action_space, make_encoder, mirrored_actions, device, bf16)
    with _within_memory():
        return agent(task, options, stream(settings.seed, "exploration"))


@contextmanager
def _within_memory() -> Iterator[None]:
    """Refuse a network as its layers are made, before their memory is first touched."""
    available, needed = available_memory(), 0
    refusal = RlxError(
        f"The network is too large for the {format_bytes(available)} of memory that is available. "
        "Lower network.hidden, the agent's own sizes, or the size of the observations."
    )

    def count(module: nn.Module, name: str, parameter: nn.Parameter) -> None:
        nonlocal needed
        needed += 0 if nn.parameter.is_lazy(parameter) else WEIGHT_COPIES * parameter.nbytes
        if needed > available:
            raise refusal

    try:
        with nn.modules.module.register_module_parameter_registration_hook(count):
            yield
    except RuntimeError as error:
        if not re.search("allocate|overflow", str(error)):
            raise
        raise refusal from None


def make_replay(settings: Settings, envs: EnvBatch, chain: Chain, agent: Agent) -> Replay:
    steps = Steps(chain.frame_space, envs.action_space, settings.num_envs, chain.history)
    rng = stream(settings.seed, "sampling")
    return agent.options.make_replay(settings.replay.capacity, steps, rng)
