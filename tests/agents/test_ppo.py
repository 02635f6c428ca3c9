"""PPO's advantages against sums over each episode, and its loss against sums done by hand."""

import math
from collections import defaultdict

import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Discrete
from scipy import stats

from rlx.agents.ppo import clipped_gains
from tests.toys import Numbered, Static, assemble, collect

GAMMA, LAMBDA = 0.9, 0.7
MLP = {"_target_": "rlx.networks.Mlp", "hidden": [16]}
ACTIONS = pytest.mark.parametrize("actions", [Discrete(2), Box(-1, 1, (1,))], ids=str)


def rollout(parts):
    collect(parts, parts.agent.options.batch_size // len(parts.sampler.storage.heads))
    (batch,) = parts.sampler.batches(parts.clock)
    return batch


class Lives(Numbered):
    events = ("life_lost",)

    def step(self, action):
        *outcome, _ = super().step(action)
        return *outcome, {"events": {"life_lost": self.time == 5}}


def value(time, moved):
    return 0.5 * time - 0.25 * moved + 1


@pytest.mark.parametrize("factor", [None, 0.25, 64])  # the last is so large that it is refitted
@pytest.mark.parametrize("envs", [1, 3])
def test_advantages_are_each_episodes_discounted_errors(envs, factor):
    changes = {"agent.gamma": GAMMA, "agent.gae_lambda": LAMBDA, "agent.batch_size": 30}
    changes |= {"num_envs": envs, "agent.return_scale": factor and 8}
    parts, endings = assemble(Lives, changes, "ppo"), set()
    network = parts.agent.network
    network.policy_and_value.weight.data[-1] = torch.tensor([0, 0.5, -0.25]) * (factor or 1)
    network.policy_and_value.bias.data[-1] = factor or 1
    if factor:
        network.return_scale.factor.fill_(factor)
    for _ in range(4):
        batch, episodes, expected = rollout(parts), defaultdict(list), np.zeros((2, 30))
        for row, (tag, time, moved) in enumerate(batch.states[:30, 0].tolist()):
            episodes[tag].append((row, time, moved, batch.actions[row].item()))
        for tag, steps in episodes.items():
            advantage, length = 0, Lives().length(tag)
            for row, time, moved, action in sorted(steps, key=lambda step: -step[1]):
                over = time + 1 == length
                goes_on = not (time + 1 == 5 or (over and tag % 2 == 0))
                endings.add((over, goes_on))
                future = value(time + 1, moved + action) + LAMBDA * advantage
                advantage = time + 1 + GAMMA * goes_on * future - value(time, moved)
                expected[:, row] = advantage, advantage + value(time, moved)
        actual = torch.stack(parts.agent.advantages(batch))
        unit = network.return_scale(torch.ones(()))
        np.testing.assert_allclose(actual / unit, expected, rtol=1e-5, atol=1e-4)
    assert len(endings) == 4, "a step, a lost life, a time limit and a real ending"
    assert (unit < 1) == bool(factor)


@pytest.mark.parametrize(
    ("ratio", "advantage", "gain", "slope"),
    [
        (1.1, 2, 2.2, 2),
        (1.5, 2, 2.4, 0),
        (0.5, 2, 1, 2),
        (0.9, -2, -1.8, -2),
        (0.5, -2, -1.6, 0),
        (1.5, -2, -3, -2),
    ],
)
def test_clipping_stops_a_gain_but_never_a_loss(ratio, advantage, gain, slope):
    ratios = torch.tensor(ratio, requires_grad=True)
    gains = clipped_gains(ratios, torch.tensor(advantage), 0.2)
    gains.backward()
    assert (gains.item(), ratios.grad.item()) == pytest.approx((gain, slope))


def test_the_loss_by_hand():
    loss = {"value_weight": 0.5, "entropy_weight": 0.1, "standardise_advantages": False}
    changes = {"agent.loss": loss, "agent.clip_range": 0.2}
    agent = assemble(lambda: Static(None, Discrete(2)), changes, "ppo").agent
    agent.network.policy_and_value.bias.data[:] = torch.tensor([math.log(3), 0, 2])
    # Both actions had a chance of a half, so the ratios are 1.5 and 0.5.
    old, advantages, targets = torch.tensor([[math.log(0.5)] * 2, [2, 4], [5, 1]])
    results = agent.objective(torch.zeros(2, 1, 4), torch.arange(2), old, advantages, targets)
    entropy = stats.entropy([3, 1])
    wanted = -(1.2 * 2 + 0.5 * 4) / 2 + 0.5 * (9 + 1) / 2 - 0.1 * entropy
    divergence = stats.entropy([1, 1], [3, 1])
    assert [x.item() for x in results] == pytest.approx([wanted, entropy, divergence], rel=1e-5)


@ACTIONS
def test_every_ratio_is_1_until_a_rollouts_first_step(actions):
    changes = {"network": MLP, "num_envs": 2, "agent.batch_size": 32, "agent.lr": 0.05}
    parts = assemble(lambda: Static(None, actions), changes, "ppo")
    agent = parts.agent

    def ratios(batch):
        outputs, _ = agent.network(batch.states.chunk(2)[0])
        now = agent.log_probabilities(outputs, batch.actions)[0]
        return (now - batch.extras["log_probability"]).exp()

    for _ in range(4):
        batch = rollout(parts)
        torch.testing.assert_close(ratios(batch), torch.ones(32))
        agent.update(batch, parts.clock)
        assert (ratios(batch) - 1).abs().max() > 0.01


class Echo(Static):
    """Pays, a step late, for the action that matches the sign which it showed."""

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.sign = self.np_random.choice([-1, 1])
        return np.float32([self.sign, 0]), {}

    def step(self, action):
        self.time += 1
        if self.time == 1:
            chosen = action - 0.5 if isinstance(self.action_space, Discrete) else action[0]
            self.owed = -abs(chosen - self.sign / 2)
        return np.float32([0, 1]), self.owed * (self.time == 2), self.time == 2, False, {}


@ACTIONS
@pytest.mark.parametrize("seed", [0, 1])
def test_it_learns_from_a_late_reward(actions, seed):
    changes = {"network": MLP, "num_envs": 8, "agent.batch_size": 128, "seed": seed}
    changes |= {"agent.gamma": 0.99, "agent.return_scale": 1, "steps": 3840}
    changes |= {"schedule.steps": 3840}
    parts = assemble(lambda: Echo(Box(-1, 1, (2,)), actions), changes, "ppo")
    while not parts.clock.finished:
        parts.agent.update(rollout(parts), parts.clock)
    signs = np.float32([[[-1, 0]], [[1, 0]]])
    if isinstance(actions, Discrete):
        assert parts.agent.action_values(signs).diagonal().min() > 0.9
    else:
        assert parts.agent.act(signs)[:, 0] == pytest.approx([-0.5, 0.5], abs=0.15)
