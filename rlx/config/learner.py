"""Builds the agent and its replay from their config nodes."""

from rlx.agents.agent import Agent, Task
from rlx.config import hardware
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
    require_fitting_actions(agent, envs.action_space, learns=learns)
    options = agent.Options(**arguments(agent.Options, rest, "agent"))
    device = hardware.pick_device(settings.device)
    bf16 = hardware.wants_bf16(settings.precision, (options.batch_size, *chain.space.shape), device)
    task = Task(chain.space, envs.action_space, make_encoder, mirrored_actions, device, bf16)
    return agent(task, options, stream(settings.seed, "exploration"))


def make_replay(settings: Settings, envs: EnvBatch, chain: Chain, agent: Agent) -> Replay:
    steps = Steps(chain.frame_space, envs.action_space, settings.num_envs, chain.history)
    rng = stream(settings.seed, "sampling")
    return agent.options.make_replay(settings.replay.capacity, steps, rng)
