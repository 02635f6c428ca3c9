"""Builds the agent and its replay from their config nodes."""

import math

import cv2
import torch

from rlx.agents.agent import Agent, Task
from rlx.config.action_check import require_fitting_actions
from rlx.config.settings import Settings
from rlx.config.targets import locate
from rlx.config.validate import arguments
from rlx.envs.batch import EnvBatch
from rlx.errors import RlxError
from rlx.networks import Encoder
from rlx.preprocess import Chain
from rlx.replay import Replay
from rlx.replay.feeding import Steps
from rlx.seeding import stream

BF16_PIXELS = 100_000
"""In a batch of pictures. Below it, converting to bfloat16 costs more than it saves."""


def set_threads(threads: int | None) -> None:
    """None leaves torch's own choice. Frames are too small for OpenCV's threads to pay."""
    cv2.setNumThreads(1)
    if threads is not None:
        torch.set_num_threads(threads)


def pick_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not getattr(torch, name).is_available():
        raise RlxError(f"device={name} is not available on this machine. Use device=auto.")
    torch.backends.cudnn.deterministic = True  # the same seed gives the same episodes
    return torch.device("cpu") if name == "cpu" else torch.device(name, 0)


def _wants_bf16(settings: Settings, chain: Chain, batch_size: int, device: torch.device) -> bool:
    """By default only where it is measured to pay: on pictures, on a processor built for it."""
    if settings.precision != "auto":
        return settings.precision == "bf16"
    native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    large = len(chain.space.shape) > 2 and batch_size * math.prod(chain.space.shape) >= BF16_PIXELS
    return native and device.type == "cpu" and large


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

    agent, rest = locate(settings.agent, "agent", Agent)
    require_fitting_actions(agent, envs.action_space)
    options = agent.Options(**arguments(agent.Options, rest, "agent"))
    device = pick_device(settings.device)
    bf16 = _wants_bf16(settings, chain, options.batch_size, device)
    task = Task(chain.space, envs.action_space, make_encoder, mirrored_actions, device, bf16)
    return agent(task, options, stream(settings.seed, "exploration"))


def make_replay(settings: Settings, envs: EnvBatch, chain: Chain, agent: Agent) -> Replay:
    steps = Steps(chain.frame_space, envs.action_space, settings.num_envs, chain.history)
    rng = stream(settings.seed, "sampling")
    return agent.options.make_replay(settings.replay.capacity, steps, rng)
