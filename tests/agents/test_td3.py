"""TD3's and DDPG's losses against sums done by hand, on linear heads."""

import math

import numpy as np
import pytest
import torch
from gymnasium.spaces import Box
from torch import nn

from rlx.agents.agent import Batch, Iteration
from rlx.errors import RlxError
from tests.toys import (
    Static,
    assemble,
    assert_taping_changes_nothing,
    changed,
    clock_at,
    composed,
    pictures,
    snapshot,
)

WHEEL = Box(-1, 1, (1,))
NO_SMOOTHING = {"agent.smoothing.deviation": 0}


def make(preset="td3", changes=None):
    return assemble(lambda: Static(Box(-9, 9, (1,)), WHEEL), changes, preset).agent


def linear(*weights):
    layer = nn.Linear(len(weights), 1, bias=False)
    layer.weight = nn.Parameter(torch.tensor([weights], dtype=torch.float32))
    return layer


def by_hand(preset, changes=NO_SMOOTHING):
    """Online: pi = s / 4, Q1 = s + 2a, Q2 = 3s. Target: pi = s / 8, Q1 = s + 8a, Q2 = 2s - 4a."""
    agent = make(preset, changes)
    for network, actor, critics in (
        (agent.network, 1 / 4, [(1, 2), (3, 0)]),
        (agent.target.network, 1 / 8, [(1, 8), (2, -4)]),
    ):
        assert network.action_gain == 1
        network.actor = linear(actor)
        network.critics = nn.ModuleList(linear(*q) for q in critics[: agent.options.critics])
    return agent


def batch(next_state, discount=0.5, size=1):
    """From state 1 by action 0.5, with reward 1."""
    states = torch.tensor([1.0, next_state]).repeat_interleave(size).view(-1, 1, 1)
    return Batch(
        states, torch.full((size, 1), 0.5), torch.ones(size), torch.full((size,), discount), {}
    )


@pytest.mark.parametrize(
    ("preset", "next_state", "discount", "target"),
    [
        ("td3", 4, 0.5, 1 + 0.5 * min(8, 6)),
        ("td3", -4, 0.5, 1 + 0.5 * min(-8, -6)),
        ("td3", 4, 0, 1),
        ("ddpg", 4, 0.5, 1 + 0.5 * 8),
    ],
)
def test_the_critics_loss_by_hand(preset, next_state, discount, target):
    loss, errors, _ = by_hand(preset).critic_loss(batch(next_state, discount))
    wanted = [target - 2, target - 3][: 2 if preset == "td3" else 1]
    assert errors.tolist() == [wanted] and loss.item() == sum(error**2 for error in wanted)


def test_importance_weights_scale_each_samples_loss():
    weighted = batch(4, size=2)._replace(weights=torch.tensor([1, 0.5]))
    assert by_hand("td3").critic_loss(weighted)[0].item() == (2**2 + 1**2) * 0.75


def test_the_actor_climbs_the_first_critic_by_hand():
    agent = by_hand("td3")
    (loss,) = agent.actor_loss(torch.tensor([[2.0], [4.0]]))
    loss.backward()
    assert loss.item() == -(3 + 6) / 2 and agent.network.actor.weight.grad.item() == -2 * 3


@pytest.mark.parametrize(("next_state", "low", "high"), [(0, -0.3, 0.3), (7.2, 0.6, 1)])
def test_smoothing_is_clipped_and_keeps_the_action_in_bounds(next_state, low, high):
    agent = by_hand("ddpg", {"agent.smoothing": {"deviation": 0.2, "clip": 0.3}})
    _, errors, _ = agent.critic_loss(batch(next_state, discount=1, size=20_000))
    actions = (errors + 2 - 1 - next_state) / 8
    assert [actions.min(), actions.max()] == pytest.approx([low, high], abs=1e-5)
    assert (actions < low + 1e-5).float().mean() == pytest.approx(
        math.erfc(1.5 / 2**0.5) / 2, abs=0.01
    )


@pytest.mark.parametrize(("preset", "wanted"), [("td3", [0, 1, 0, 1]), ("ddpg", [1, 1, 1, 1])])
def test_the_actor_and_the_target_wait_for_the_delay(preset, wanted):
    agent, actor, target = make(preset), [], []
    for update in range(5):
        before = snapshot(agent)
        agent.training_step(Iteration(clock_at(updates=update), [batch(4)]))
        moved = changed(agent, before)
        assert any(name.startswith("network.critics") for name in moved)
        actor.append(any(name.startswith("network.actor") for name in moved))
        target.append(any(name.startswith("target.network") for name in moved))
    assert actor[:4] == wanted == target[1:]  # the target follows just before its next use


def test_the_actors_step_moves_only_the_actor():
    agent = make(changes={"network": {"_target_": "rlx.networks.Mlp", "hidden": [3]}})
    before = snapshot(agent)
    agent.optimize_actor(clock_at(), torch.rand(4, 3))
    assert {name.split(".")[1] for name in changed(agent, before)} == {"actor"}


def test_ddpg_is_td3_with_its_three_changes_off():
    td3, ddpg = (composed("env=neon_analog", f"agent={name}").agent for name in ("td3", "ddpg"))
    assert {key for key in td3 if td3[key] != ddpg[key]} == {
        "critics",
        "delay",
        "smoothing",
        "target",
    }
    assert (ddpg["critics"], ddpg["delay"], ddpg["smoothing"]["deviation"]) == (1, 1, 0)
    assert ddpg["target"] == td3["target"] | {"every": 1}


def test_exploring_is_uniform_in_the_warm_up_and_then_near_the_policy():
    noise = {"start": 0.1, "end": 0.1, "length": 1, "unit": "budget", "shape": "linear"}
    agent = make(changes={"agent.warmup": 10, "agent.noise": noise})
    seen = np.zeros((20_000, 1, 1), np.float32)
    assert agent.explore(seen, clock_at(9)).std() == pytest.approx(3**-0.5, abs=0.01)
    offsets = agent.explore(seen, clock_at(10)) - agent.act(seen)
    assert [offsets.mean(), offsets.std()] == pytest.approx([0, 0.1], abs=0.01)


def test_mirroring_reverses_the_actions_that_the_env_names():
    def env(signs):
        return lambda: Static(pictures(2, 2), Box(-1, 1, (2,)), mirrored_actions=signs)

    mirror = {"agent.augment.mirror": True}
    states = torch.arange(16, dtype=torch.uint8).view(4, 1, 2, 2)
    given = Batch(states.clone(), torch.full((2, 2), 0.5), torch.ones(2), torch.ones(2), {})
    flipped = assemble(env((-1, 1)), mirror, "td3").agent.augment(given)
    assert flipped.actions.tolist() == [[-0.5, 0.5], [0.5, 0.5]]
    assert flipped.states[::2].equal(states[::2].flip(3)) and flipped.states[1].equal(states[1])
    with pytest.raises(RlxError, match="a sign for each of its 2"):
        assemble(env((1, 0)), mirror, "td3")


@pytest.mark.parametrize("changes", [{}, {"agent.prioritised": True, "precision": "bf16"}])
def test_it_learns_the_same_bits_on_tape(changes):
    assert_taping_changes_nothing(lambda: Static(None, WHEEL), changes, "td3")
