"""What a user's own agent may rely on."""

from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest
import torch

import rlx
from rlx.accelerate import recordable
from rlx.agents.dqn import DQN
from rlx.agents.target import TargetNetwork
from rlx.agents.td3 import TD3
from rlx.config import build_env
from rlx.errors import RlxError
from tests.commands import QUICK
from tests.toys import Static, assemble, changed, clock_at, composed, snapshot, train


def built(agent, changes=None):
    return assemble(Static, {"agent._target_": f"{__name__}.{agent.__name__}"} | (changes or {}))


class Biased(DQN):
    def __init__(self, spec, options, rng):
        super().__init__(spec, options, rng)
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
    assert set(parts.agent.returns.tolist()) <= set(parts.sampler.storage.rewards.tolist())


class Grouped(DQN):
    def __init__(self, spec, options, rng):
        super().__init__(spec, options, rng)
        self.optimizer = torch.optim.SGD([{"params": [p]} for p in self.network.parameters()], 1)


def test_parameter_groups_are_refused_since_only_one_would_learn():
    with pytest.raises(RlxError, match="optimizer has 2 parameter groups"):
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
    def __init__(self, spec, options, rng):
        super().__init__(spec, options, rng)
        self.critic = torch.nn.Linear(7, 1)
        self.slow_critic = TargetNetwork(self.critic, options.target)


def test_loading_weights_moves_only_the_networks_own_target():
    agent, donor = built(WithCritic).agent, built(WithCritic, {"seed": 1}).agent
    before = snapshot(agent.slow_critic)
    agent.load_network(donor.network.state_dict())
    assert not changed(agent.target.network, snapshot(donor.network))
    assert not changed(agent.slow_critic, before)


class HeadOnAgent(DQN):
    """Also learns to predict the return from the encoder's features."""

    def __init__(self, spec, options, rng):
        super().__init__(spec, options, rng)
        self.owner().reward_head = torch.nn.Linear(self.network.encoder.features, 1)
        self.calls = 0

    def owner(self):
        return self

    def reward_errors(self, batch):
        features = self.network.encoder(batch.states.chunk(2)[0])
        return (self.owner().reward_head(features).squeeze(1) - batch.returns).square()

    def losses(self, batch):
        self.calls += 1
        losses, errors = super().losses(batch)
        return losses + self.reward_errors(batch), errors


class HeadOnNetwork(HeadOnAgent):
    def owner(self):
        return self.network


@recordable
class Taped(HeadOnAgent):
    pass


class ChildOfTaped(Taped):
    pass


@pytest.mark.parametrize("agent", [HeadOnAgent, HeadOnNetwork, Taped])
def test_an_added_head_trains(agent):
    parts = built(agent, {"agent.lr": 0.1, "agent.target.every": 5})
    train(parts, rounds=60)
    head = parts.agent.owner().reward_head  # every reward is 1
    assert head.bias.item() == pytest.approx(1, abs=0.1) and head.weight.abs().max() < 0.1


@pytest.mark.parametrize(
    ("agent", "accelerate", "calls"),
    [(HeadOnAgent, True, 6), (Taped, True, 1), (Taped, False, 6), (ChildOfTaped, True, 6)],
)
def test_only_a_subclass_that_asks_for_it_runs_from_a_tape(agent, accelerate, calls):
    parts = built(agent, {"accelerate": accelerate})
    learned = train(parts)
    assert parts.agent.calls == calls
    torch.testing.assert_close(learned, train(built(HeadOnAgent)), rtol=0, atol=0)


class Talkative(DQN):
    def update(self, batch, clock):
        super().update(batch, clock)
        self.record(first=3)
        self.record(second=torch.tensor(5.0))
        self.log("update", clock.updates, prog_bar=True)
        if clock.updates == 2:
            self.log_dict({"rare": 7, "rarer": torch.tensor(9.0)})


def test_each_metric_is_the_mean_of_its_own_values():
    parts, plain = built(Talkative), assemble(Static)
    train(parts)
    train(plain)
    own = {"first": 3, "second": 5, "update": 2.5, "rare": 7, "rarer": 9}
    assert parts.agent.take_metrics() == plain.agent.take_metrics() | own
    assert parts.agent.take_metrics() == {}


def test_its_metrics_reach_the_runs_history(tmp_path):
    overrides = ["steps=60", "agent.warmup=20", "agent.batch_size=8", "agent.steps_per_update=4"]
    run = rlx.train(Static, Talkative, overrides=[*overrides, *QUICK], run_dir=tmp_path / "run")
    for name, value in {"first": 3, "second": 5, "rare": 7, "rarer": 9}.items():
        column = run.history["training"][name]
        assert set(column[~np.isnan(column)]) == {value}
    assert np.nanmax(run.history["training"]["update"]) > 0


class Undeclared(TD3):
    action_kinds = None


class Declared(TD3):
    pass


@pytest.mark.parametrize(("agent", "bound"), [("Undeclared", 2), ("Declared", 1)])
def test_a_box_is_rescaled_only_for_an_agent_that_declares_its_actions(agent, bound):
    changes = {"agent._target_": f"{__name__}.{agent}"}
    settings = composed("env=gym", "env.id=Pendulum-v1", "agent=td3", changes=changes)
    with closing(build_env.make_envs(settings)) as envs:
        assert envs.action_space == gym.spaces.Box(-bound, bound, (1,))
        assert envs.native_action(np.float32([bound])) == 2
