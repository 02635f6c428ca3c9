"""All that learning on some envs takes. Building it checks every setting, and writes nothing."""

from typing import NamedTuple

from rlx.agents.agent import Agent
from rlx.config import learner, world
from rlx.config.settings import Settings
from rlx.envs.batch import EnvBatch
from rlx.envs.rewards import Reward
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
