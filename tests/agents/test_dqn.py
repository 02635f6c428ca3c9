import copy
import math

import numpy as np
import pytest
import torch

from rlx.agents.agent import Batch, Iteration
from rlx.common.clock import Schedule
from rlx.errors import RlxError
from tests.toys import (
    BATCH_NORM_CNN,
    Static,
    assemble,
    changed,
    clock_at,
    composed,
    pictures,
    snapshot,
)

STANDARDISING_MLP = {"_target_": "rlx.networks.Mlp", "hidden": [4], "standardise": True}
OBSERVATIONS = np.random.default_rng(0).integers(256, size=(8, 1, 5, 5), dtype=np.uint8)


def make_agent(changes):
    return assemble(lambda: Static(pictures(5, 5)), changes).agent


def learn(agent, clock, reward=1.0):
    states, actions = torch.tensor(OBSERVATIONS), torch.tensor([0, 1, 2, 0])
    batch = Batch(states, actions, torch.full((4,), reward), torch.full((4,), 0.5), {})
    agent.training_step(Iteration(clock, [batch]))


@pytest.mark.parametrize("epsilon", [0, 0.3, 1])
def test_each_env_explores_uniformly_with_chance_epsilon(epsilon):
    agent = make_agent({"agent.epsilon.start": epsilon, "agent.epsilon.end": epsilon})
    agent.network.head.bias.data[1] = 100
    actions = agent.explore(OBSERVATIONS.repeat(2000, axis=0), clock_at())
    shares = np.bincount(actions, minlength=3) / len(actions)
    assert shares == pytest.approx([epsilon / 3, 1 - 2 * epsilon / 3, epsilon / 3], abs=0.015)


def test_a_quantile_agent_acts_on_the_mean():
    agent = make_agent({"agent.quantiles": 2})
    agent.network.head.bias.data[:] = torch.tensor([-50.0, 50, 10, 30, 15, 15])
    assert agent.act(0 * OBSERVATIONS[:1]).tolist() == [1]


def test_noisy_layers_explore_while_greedy_acting_draws_nothing():
    agent = make_agent({"agent.noisy": True, "agent.epsilon.start": 0, "agent.epsilon.end": 0})
    same = OBSERVATIONS[:1].repeat(500, axis=0)
    streams = torch.get_rng_state(), agent.rng.bit_generator.state
    assert len(set(agent.act(same))) == 1
    assert torch.get_rng_state().equal(streams[0])
    assert agent.rng.bit_generator.state == streams[1]
    assert len(set(agent.explore(same, clock_at()))) > 1


@pytest.mark.parametrize("noisy", [False, True])
@pytest.mark.parametrize("network", [BATCH_NORM_CNN, STANDARDISING_MLP])
def test_acting_follows_learning_and_never_changes_the_statistics(network, noisy):
    agent = make_agent({"network": network, "agent.noisy": noisy})
    untrained = snapshot(agent)
    learn(agent, clock_at())
    assert any(name.endswith("mean") for name in changed(agent, untrained))
    trained = snapshot(agent)
    agent.act(OBSERVATIONS)
    agent.explore(OBSERVATIONS, clock_at())
    assert not changed(agent, trained)
    expected = copy.deepcopy(agent.network).eval()(torch.tensor(OBSERVATIONS)).mean(2)
    np.testing.assert_allclose(agent.action_values(OBSERVATIONS), expected.detach(), atol=1e-6)


def test_an_update_feeds_batch_norm_once_and_leaves_the_target_alone():
    changes = {"network": BATCH_NORM_CNN, "agent.double": True, "agent.munchausen.alpha": 0.5}
    agent = make_agent(changes).train()  # as a callback or a user's loop may
    target = snapshot(agent.target)
    learn(agent, clock_at())
    assert agent.network.encoder.convolutions[1].num_batches_tracked == 1
    assert not changed(agent.target, target)


@pytest.mark.parametrize("network", [BATCH_NORM_CNN, STANDARDISING_MLP])
def test_target_updates_carry_the_statistics(network):
    agent = make_agent({"network": network})
    learn(agent, clock_at())
    agent.target.update(clock_at(updates=1000))
    observations = torch.tensor(OBSERVATIONS)
    assert agent.target(observations).equal(agent.network.eval()(observations))


@pytest.mark.parametrize("optimizer", ["adam", "rmsprop"])
def test_a_restored_agent_learns_and_explores_as_the_original(optimizer):
    changes = {
        "network": BATCH_NORM_CNN,
        "agent.optimizer.name": optimizer,
        "agent.target": {"every": 2, "unit": "updates", "tau": 0.5},
    }
    original, restored = make_agent(changes), make_agent(changes | {"seed": 1})
    for updates in range(3):
        learn(original, clock_at(updates=updates))
    restored.load_training_state(copy.deepcopy(original.training_state()))
    for agent in (original, restored):
        for updates in range(3, 6):
            learn(agent, clock_at(updates=updates))
    assert not changed(restored, snapshot(original))
    assert restored.take_metrics() == original.take_metrics()
    first, second = (agent.explore(OBSERVATIONS, clock_at()) for agent in (original, restored))
    assert first.tolist() == second.tolist()


def test_the_learning_rate_falls_with_env_steps():
    agent = make_agent({"agent.lr": 0.01, "agent.optimizer.final_lr_fraction": 0.2})
    for steps, lr in [(0, 0.01), (500, 0.006), (1000, 0.002), (3000, 0.002)]:
        learn(agent, clock := clock_at(steps))
        assert agent.optimizer.param_groups[0]["lr"] == pytest.approx(lr)
        assert agent.schedules(clock)["lr"] == pytest.approx(lr)


def test_a_diverged_loss_stops_before_it_reaches_the_weights():
    agent = make_agent({})
    before = snapshot(agent)
    with pytest.raises(RlxError, match=r"loss became inf at step 1,234.*agent\.lr"):
        learn(agent, clock_at(1234), reward=math.inf)
    assert not changed(agent, before)


@pytest.mark.parametrize("steps", [0, 2000, 10_000])
def test_the_papers_epsilon_decays_with_steps(steps):
    epsilon = Schedule(**composed("experiment=neon_paper").agent["epsilon"])
    assert epsilon(clock_at(steps, episodes=77)) == pytest.approx(0.9 * math.exp(-steps / 2000))


@pytest.mark.parametrize("episodes", [0, 1, 2500])
def test_the_blogs_epsilon_is_multiplied_each_episode(episodes):
    epsilon = Schedule(**composed("experiment=invaders_blog").agent["epsilon"])
    assert epsilon(clock_at(9999, episodes)) == pytest.approx(0.999**episodes, rel=1e-5)
