"""`DQN.losses` against sums done by hand, and against the equations in scalar loops."""

import itertools
import math
from statistics import fmean

import pytest
import torch
from gymnasium.spaces import Box, Discrete

from rlx.agents.agent import Batch, Iteration
from rlx.agents.dqn_loss import td_loss
from tests.toys import Static, assemble, clock_at


def tabular(online, target, **options):
    """An agent whose head gives row `s` of a table for the one-hot state `s`."""
    online, target = torch.as_tensor(online).float(), torch.as_tensor(target).float()
    actions = online.shape[1] // options.get("quantiles", 1) - options.get("dueling", False)
    changes = {f"agent.{key}": value for key, value in options.items()}
    agent = assemble(lambda: Static(Box(0, 1, (len(online),)), Discrete(actions)), changes).agent
    with torch.no_grad():
        for network, table in ((agent.network, online), (agent.target.network, target)):
            network.head.weight.copy_(table.T)
            network.head.bias.zero_()
    return agent


def batch_of(transitions, states):
    before, actions, returns, after, discounts = map(torch.tensor, zip(*transitions, strict=True))
    observations = torch.eye(states)[torch.cat([before, after])][:, None]
    return Batch(observations, actions, returns.float(), discounts.float(), {})


def munchausen(alpha, temperature=0, clip=None):
    return {"alpha": alpha, "temperature": temperature, "clip": clip}


ONLINE = [[1, 2], [5, 3]]
TARGET = [[0, 4], [2, 6]]
SOFT = 2 * math.log(math.e + math.e**3)  # t * log(sum(exp(q / t))) of [2, 6] at t = 2


@pytest.mark.parametrize(
    ("options", "discount", "error"),
    [
        ({}, 0.5, 1 + 0.5 * 6 - 1),
        ({}, 0, 1 - 1),
        ({"n_step": 3}, 0.25, 1 + 0.25 * 6 - 1),  # the sample's discount, not gamma cubed
        ({"double": True}, 0.5, 1 + 0.5 * 2 - 1),
        ({"munchausen": munchausen(0.5)}, 0.5, 1 + 0.5 * (0 - 4) + 0.5 * 6 - 1),
        ({"munchausen": munchausen(0.5, clip=1)}, 0, 1 + 0.5 * -1 - 1),
        ({"munchausen": munchausen(0.5, 2)}, 0.5, -math.log(1 + math.e**2) + 0.5 * SOFT),
        ({"munchausen": munchausen(0.5, 1e-4)}, 0.5, 1 + 0.5 * (0 - 4) + 0.5 * 6 - 1),
        ({"munchausen": munchausen(0, 2)}, 0.5, 1 + 0.5 * 6 - 1),
    ],
)
def test_td_errors_by_hand(options, discount, error):
    _, errors = tabular(ONLINE, TARGET, **options).losses(batch_of([(0, 0, 1, 1, discount)], 2))
    assert errors.item() == pytest.approx(error, abs=1e-5)


@pytest.mark.parametrize(("kind", "expected"), [("huber", [0.125, 2.5]), ("squared", [0.25, 9])])
def test_distances_by_hand(kind, expected):
    assert td_loss(torch.zeros(2, 1), torch.tensor([[0.5], [-3]]), kind).tolist() == expected


def test_the_quantile_loss_by_hand():
    loss = td_loss(torch.tensor([[0.0, 4]]), torch.tensor([[2.0, 7]]), "huber")
    assert loss.item() == (0.25 * 1.5 + 0.25 * 6.5) / 2 + (0.25 * 1.5 + 0.75 * 2.5) / 2


def naive_values(row, quantiles, dueling):
    groups = [row[start : start + quantiles] for start in range(0, len(row), quantiles)]
    if not dueling:
        return groups
    value, *advantages = groups
    means = [fmean(action[i] for action in advantages) for i in range(quantiles)]
    return [[value[i] + action[i] - means[i] for i in range(quantiles)] for action in advantages]


def naive_policy(values, temperature):
    """Each action's chance, and its log times the temperature."""
    q = [fmean(action) for action in values]
    if temperature == 0:
        return [float(x == max(q)) for x in q], [x - max(q) for x in q]
    chances = [math.exp(x / temperature) / sum(math.exp(y / temperature) for y in q) for x in q]
    return chances, [temperature * math.log(chance) for chance in chances]


def naive_loss(online, target, transition, double, dueling, quantiles, loss, munchausen):
    state, action, reward, following, discount = transition
    online, target = (
        [naive_values(row, quantiles, dueling) for row in table] for table in (online, target)
    )
    alpha, temperature, clip = munchausen.values()
    log_policy = naive_policy(target[state], temperature)[1][action]
    reward += alpha * max(log_policy, -(clip or math.inf))
    chances, logs = naive_policy((online if double else target)[following], temperature)
    total = 0
    for i, j in itertools.product(range(quantiles), repeat=2):
        future = sum(chances[a] * (z[j] - logs[a]) for a, z in enumerate(target[following]))
        error = reward + discount * future - online[state][action][i]
        huber = error**2 / 2 if abs(error) <= 1 else abs(error) - 0.5
        weight = abs((i + 0.5) / quantiles - (error < 0)) if quantiles > 1 else 1
        total += weight * (huber if loss == "huber" else error**2) / quantiles
    return total


CHOICES = {
    "double": [False, True],
    "dueling": [False, True],
    "quantiles": [1, 4],
    "loss": ["huber", "squared"],
    "munchausen": [munchausen(0), munchausen(0.7), munchausen(0.9, 0.5, 1)],
}


@pytest.mark.parametrize("choice", list(itertools.product(*CHOICES.values())), ids=str)
def test_every_combination_of_options_matches_the_equations(choice):
    options = dict(zip(CHOICES, choice, strict=True))
    torch.manual_seed(1)
    online, target = 2 * torch.randn(2, 4, (3 + options["dueling"]) * options["quantiles"])
    transitions = [
        (state, action, action - 0.7, (state + action) % 4, [0.9, 0.729, 0][(state - action) % 3])
        for state in range(4)
        for action in range(3)
    ]
    losses, _ = tabular(online, target, **options).losses(batch_of(transitions, 4))
    expected = [naive_loss(online.tolist(), target.tolist(), t, **options) for t in transitions]
    assert losses.tolist() == pytest.approx(expected, rel=1e-4, abs=1e-5)


@pytest.mark.parametrize("options", [{"double": True}, {"munchausen": munchausen(0.5, 1)}])
def test_the_gradient_reaches_only_the_value_of_the_action_taken(options):
    agent = tabular(ONLINE, TARGET, **options)
    agent.losses(batch_of([(0, 1, 9, 1, 0.5)], 2))[0].sum().backward()
    assert agent.network.head.weight.grad.T.tolist() == [[0, -1], [0, 0]]
    assert agent.target.network.head.weight.grad is None


def test_importance_weights_scale_each_samples_step_but_not_its_new_priority():
    agent = tabular(ONLINE, TARGET, loss="squared", lr=0.1, **{"optimizer.name": "sgd"})
    priorities = []
    batch = batch_of([(0, 0, 4, 1, 0), (1, 1, 1, 0, 0)], 2)  # errors of 3 and -2
    batch = batch._replace(weights=torch.tensor([1, 0.25]), prioritise=priorities.append)
    agent.training_step(Iteration(clock_at(), [batch]))
    assert agent.take_metrics()["loss"] == (9 + 0.25 * 4) / 2
    assert priorities[0].tolist() == [3, 2]
    torch.testing.assert_close(agent.network.head.weight.T, torch.tensor([[1.3, 2], [5, 2.95]]))
