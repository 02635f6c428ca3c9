"""A2C's loss against sums done by hand and SciPy's densities; its acting against its policy."""

import math

import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Discrete
from scipy import stats

from rlx.data.sampler import Batch
from tests.toys import Static, assemble, assert_taping_changes_nothing, clock_at, collect, train

THREE_TO_ONE = [[math.log(3), 0, 2], [0, 0, 4]]  # each state's logits or means, then its value


def tabular(actions, table=THREE_TO_ONE, **loss):
    loss = {"value_weight": 0.5, "entropy_weight": 0.1, "standardise_advantages": False} | loss
    changes = {"agent.loss": loss, "agent.initial_deviation": 0.5}
    parts = assemble(lambda: Static(Box(0, 1, (2,)), actions), changes, "a2c")
    with torch.no_grad():
        parts.agent.network.policy_and_value.weight.copy_(torch.tensor(table).T)
    return parts.agent


def objective(agent, *transitions):
    before, actions, returns, after, discounts = map(torch.tensor, zip(*transitions, strict=True))
    states = torch.eye(2)[torch.cat([before, after])][:, None]
    return agent.objective(Batch(states, actions, returns.float(), discounts.float(), {}))


def test_the_discrete_loss_by_hand():
    # Targets 3 + 0.5 * 4 and 3, against values 2 and 4: advantages 3 and -1.
    loss, entropy = objective(tabular(Discrete(2)), (0, 1, 3, 1, 0.5), (1, 0, 3, 0, 0))
    wanted_entropy = (stats.entropy([3, 1]) + stats.entropy([1, 1])) / 2
    policy = -(3 * math.log(1 / 4) - 1 * math.log(1 / 2)) / 2
    assert entropy.item() == pytest.approx(wanted_entropy)
    assert loss.item() == pytest.approx(policy + 0.5 * (9 + 1) / 2 - 0.1 * wanted_entropy)


def test_standardised_advantages_change_only_the_policys_term():
    agent = tabular(Discrete(2), standardise_advantages=True, entropy_weight=0)
    loss, _ = objective(agent, (0, 1, 3, 1, 0.5), (1, 0, 3, 0, 0))
    assert loss.item() == pytest.approx(-(math.log(1 / 4) - math.log(1 / 2)) / 2 + 0.5 * 5)


def test_a_lone_advantage_is_not_standardised_to_nothing():
    agent = tabular(Discrete(2), standardise_advantages=True, entropy_weight=0, value_weight=0)
    assert objective(agent, (0, 1, 3, 1, 0.5))[0].item() == pytest.approx(-3 * math.log(1 / 4))


def test_the_entropy_bonus_cannot_widen_the_policy_past_the_bounds():
    changes = {"agent.loss.entropy_weight": 100, "agent.lr": 0.5}
    weights, _ = train(assemble(lambda: Static(None, Box(-1, 1, (2,))), changes, "a2c"))
    assert weights["network.log_deviation"].tolist() == [0, 0]


def test_the_continuous_loss_against_scipy():
    action = [1.7, -0.2]  # beyond the bound: its density is that of the draw
    loss, entropy = objective(tabular(Box(-1, 1, (2,))), (0, action, 3, 1, 0.5))
    policy = stats.norm([math.log(3), 0], 0.5)
    assert entropy.item() == pytest.approx(policy.entropy().sum())
    wanted = -3 * policy.logpdf(action).sum() + 0.5 * 9 - 0.1 * policy.entropy().sum()
    assert loss.item() == pytest.approx(wanted)


def test_gradients_by_hand_reach_neither_the_target_nor_the_advantage():
    agent = tabular(Discrete(2), entropy_weight=0)
    objective(agent, (0, 1, 3, 1, 0.5))[0].backward()
    # Logits: A * (pi - onehot). Value: -2 * 0.5 * A. The next state gets nothing.
    wanted = [[3 * 0.75, 3 * (0.25 - 1), -3], [0, 0, 0]]
    torch.testing.assert_close(agent.network.policy_and_value.weight.grad.T, torch.tensor(wanted))


FIRST_STATE = np.tile(np.float32([1, 0]), (20_000, 1, 1))


def test_exploring_draws_from_the_policy_and_acting_takes_its_mode():
    agent = tabular(Discrete(2))
    assert agent.explore(FIRST_STATE, clock_at()).mean() == pytest.approx(0.25, abs=0.01)
    assert not agent.act(FIRST_STATE).any()
    assert agent.action_values(FIRST_STATE[:1])[0] == pytest.approx([0.75, 0.25])


def test_continuous_draws_are_gaussian_and_greedy_actions_within_bounds():
    agent = tabular(Box(-1, 1, (2,)))
    draws = agent.explore(FIRST_STATE, clock_at())
    assert draws.mean(0) == pytest.approx([math.log(3), 0], abs=0.02)
    assert draws.std(0) == pytest.approx([0.5, 0.5], abs=0.02)
    assert agent.act(FIRST_STATE[:1]).tolist() == [[1, 0]]


def test_the_env_gets_a_clipped_draw_and_the_replay_the_draw_itself():
    env = Static(action_space=Box(-1, 1, (2,)))
    parts = assemble(lambda: env, {}, "a2c")
    parts.agent.network.log_deviation.data.fill_(3)
    collect(parts, 1)
    stored = parts.sampler.storage.actions[0]
    assert abs(stored).max() > 1 and env.received[0] == pytest.approx(stored.clip(-1, 1))


@pytest.mark.parametrize("actions", [Discrete(3), Box(-1, 1, (2,))])
def test_it_learns_the_same_bits_on_tape(actions):
    assert_taping_changes_nothing(lambda: Static(None, actions), {}, "a2c")
