"""What a user's own agent may rely on."""

import gymnasium as gym
import numpy as np
import pytest
import torch

from rlx.agents.dqn import DQN
from rlx.agents.target import TargetNetwork
from rlx.agents.td3 import TD3
from rlx.config import world
from rlx.errors import RlxError
from tests.toys import Static, assemble, changed, clock_at, composed, snapshot, train


def built(agent, changes=None):
    return assemble(Static, {"agent._target_": f"{__name__}.{agent.__name__}"} | (changes or {}))


class Biased(DQN):
    def __init__(self, task, options, rng):
        super().__init__(task, options, rng)
        self.bias = torch.nn.Parameter(torch.ones(()))
        self.optimizer = torch.optim.SGD([self.bias], 1)

    def losses(self, batch):
        self.returns = batch.returns.clone()
        losses, errors = super().losses(batch)
        return losses + self.bias, errors


def test_a_subclass_may_bring_its_own_parameters_and_optimizer():
    assert train(built(Biased))[0]["bias"] == pytest.approx(1 - 6 * 0.01)


def test_its_losses_get_the_returns_unscaled():
    parts = built(Biased, {"agent.return_scale": 100})
    train(parts)
    assert parts.agent.network.return_scale.factor > 1
    assert set(parts.agent.returns.tolist()) <= set(parts.replay.ring.rewards.tolist())


class Grouped(DQN):
    def __init__(self, task, options, rng):
        super().__init__(task, options, rng)
        self.optimizer = torch.optim.SGD([{"params": [p]} for p in self.network.parameters()], 1)


def test_parameter_groups_are_refused_since_only_one_would_learn():
    with pytest.raises(RlxError, match="Grouped's optimizer has 2 parameter groups"):
        train(built(Grouped))


class Masked(DQN):
    def action_values(self, observations, **options):
        values = super().action_values(observations, **options)
        values[:, values[0].argmax()] = -np.inf
        return values


def test_its_action_values_decide_exploring_too():
    agent = built(Masked, {"agent.epsilon.start": 0, "agent.epsilon.end": 0}).agent
    seen = np.ones((1, 1, *Static().observation_space.shape), np.float32)
    assert agent.explore(seen, clock_at()) != DQN.action_values(agent, seen).argmax()


class WithCritic(DQN):
    def __init__(self, task, options, rng):
        super().__init__(task, options, rng)
        self.critic = torch.nn.Linear(7, 1)
        self.slow_critic = TargetNetwork(self.critic, options.target)


def test_adopting_weights_moves_only_the_networks_own_target():
    agent, donor = built(WithCritic).agent, built(WithCritic, {"seed": 1}).agent
    before = snapshot(agent.slow_critic)
    agent.adopt(donor.network.state_dict())
    assert not changed(agent.target.network, snapshot(donor.network))
    assert not changed(agent.slow_critic, before)


class Undeclared(TD3):
    action_kinds = None


class Declared(TD3):
    pass


@pytest.mark.parametrize(("agent", "bound"), [("Undeclared", 2), ("Declared", 1)])
def test_a_box_is_rescaled_only_for_an_agent_that_declares_its_actions(agent, bound):
    changes = {"agent._target_": f"{__name__}.{agent}"}
    settings = composed("env=gym", "env.id=Pendulum-v1", "agent=td3", changes=changes)
    with world.make_envs(settings).watched() as envs:
        assert envs.action_space == gym.spaces.Box(-bound, bound, (1,))
        assert envs.native_action(np.float32([bound])) == 2
