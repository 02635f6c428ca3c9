import pytest
import torch
from gymnasium.spaces import Box

from rlx.data.sampler import Batch
from rlx.networks.normalise import ReturnScale
from tests.toys import Static, assemble, clock_at

STATES = torch.linspace(-1, 1, 32).view(8, 1, 4)


@pytest.mark.parametrize("unit", [1e-4, 1, 1e25])
def test_the_first_batch_with_a_reward_sets_the_factor(unit):
    scale = ReturnScale(8)
    scale.fit(torch.zeros(4))
    assert scale(torch.zeros(4)).tolist() == [0] * 4
    scale.fit(returns := torch.tensor([0, 0, 0, -6.0]) * unit)
    assert scale(returns).tolist() == pytest.approx([0, 0, 0, -4])
    restored = ReturnScale(8)
    restored.load_state_dict(scale.state_dict())
    assert restored(torch.tensor([30.0]) * unit).item() == pytest.approx(20)


@pytest.mark.parametrize("unit", [1e-4, 1, 1e25])
@pytest.mark.parametrize(("size", "ratio"), [(0, 1), (0.01, 1), (3.9, 1), (5, 0.2), (-100, 0.01)])
def test_only_far_larger_returns_set_it_anew(size, ratio, unit):
    scale = ReturnScale(4)
    assert scale.fit(torch.full((4,), 1.0 * unit)) == 1
    assert scale.fit(torch.full((9,), 1.0 * size * unit)) == pytest.approx(ratio)
    assert scale.factor.item() * unit == pytest.approx(ratio)


def outputs(network, preset):
    """The values in the env's own units, and the policy's outputs if there are any."""
    torch.manual_seed(0)  # the same noise each time
    if preset == "a2c":
        policy, values = network(STATES)
    elif preset == "td3":
        policy = network(STATES)
        values = network.values(network.encoder(STATES), policy)
    else:
        policy, values = None, network(STATES)
    return values.detach() / network.return_scale.factor, policy


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("dqn_classic", {}),
        ("dqn_classic", {"agent.dueling": True}),
        ("dqn_classic", {"agent.noisy": True}),
        ("rainbow", {"agent.target.every": 1000}),
        ("a2c", {}),
        ("td3", {}),
    ],
)
def test_a_refit_keeps_the_unscaled_values_of_the_network_and_its_target(preset, changes):
    wheel = Box(-1, 1, (1,)) if preset == "td3" else None
    network = {"_target_": "rlx.networks.Mlp", "hidden": [5]}
    changes = changes | {"agent.return_scale": 1, "agent.lr": 1e-20, "network": network}
    agent = assemble(lambda: Static(None, wheel), changes, preset).agent
    networks = [agent.network] if preset == "a2c" else [agent.network, agent.target.network]
    for parameter in agent.parameters():
        parameter.data.normal_(std=0.3)
    actions, seen = torch.zeros(4, 1) if wheel else torch.zeros(4, dtype=torch.int64), []
    for reward in (2.0, 100.0):
        agent.update(
            Batch(STATES, actions, torch.full((4,), reward), torch.ones(4), {}), clock_at()
        )
        for network in networks:
            assert network.return_scale.factor.item() == pytest.approx(0.25 / reward)
        seen.append([outputs(network, preset) for network in networks])
    torch.testing.assert_close(*seen)
