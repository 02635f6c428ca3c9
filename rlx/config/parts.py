"""All that learning on some envs takes. Building it checks every setting, and writes nothing."""

from typing import Any, NamedTuple

from rlx.agents.agent import Agent
from rlx.config import learner, world
from rlx.config.settings import Settings
from rlx.envs.batch import EnvBatch
from rlx.envs.live import LiveEnv
from rlx.envs.rewards import Reward
from rlx.networks import Encoder
from rlx.preprocess import Chain
from rlx.replay import Replay


class Parts(NamedTuple):
    envs: EnvBatch
    chain: Chain
    reward: Reward
    agent: Agent
    replay: Replay


def make_parts(settings: Settings, envs: EnvBatch) -> Parts:
    chain = world.make_chain(settings, envs)
    reward = world.make_reward(settings, envs)  # before the agent, whose settings follow its own
    agent = learner.make_agent(settings, envs, chain)
    return Parts(envs, chain, reward, agent, learner.make_replay(settings, envs, chain, agent))


def unused_settings(settings: Settings, parts: Parts) -> dict[str, str]:
    """The settings that have no effect as the others are set, each with the reason."""
    options, unused = parts.agent.options, dict[str, str]()
    encoder = next((m for m in parts.agent.modules() if isinstance(m, Encoder)), None)
    owners: dict[str, Any] = {
        "env": parts.envs,
        "preprocess": parts.chain,
        "network": encoder,
        "agent": parts.agent,
    }
    for section, owner in owners.items():
        if owner is not None:
            unused |= {f"{section}.{name}": why for name, why in owner.unused_settings().items()}
    unused |= dict.fromkeys(options.ignores, "this agent learns from its latest steps only")
    if not getattr(options, "prioritised", True):
        unused["agent.priorities"] = "agent.prioritised is false"
    if settings.eval.every:
        unused["eval.times"] = "eval.every is set"
    if isinstance(parts.envs, LiveEnv):
        unused["eval.num_envs"] = "a live game is one"
    if settings.wandb.mode == "disabled":
        names = (f"wandb.{name}" for name in ("project", "entity", "group", "name"))
        unused |= dict.fromkeys(names, "wandb.mode is disabled")
    return unused
