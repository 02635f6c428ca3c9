import math

import pytest
import torch
from torch import nn

from rlx.networks.heads import NoisyLinear, acting_view


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_noise_is_factorised_with_the_papers_initial_deviation():
    mean = nn.Linear(4, 2)
    inputs = torch.tensor([1.0, -2, 0, 3]).expand(40_000, 4)
    noise = (NoisyLinear(mean)(inputs) - mean(inputs)).detach()
    factor = math.sqrt(2 / math.pi)  # the variance of sign(e) * sqrt(|e|) for a normal e
    variance = (0.5 / math.sqrt(4)) ** 2 * (14 * factor + 1) * factor
    assert noise.mean(0).tolist() == pytest.approx([0, 0], abs=0.02)
    assert noise.var(0).tolist() == pytest.approx([variance] * 2, rel=0.05)


def test_the_deviation_is_learned():
    layer = NoisyLinear(nn.Linear(3, 2))
    layer(torch.ones(4, 3)).square().sum().backward()
    assert [bool(parameter.grad.all()) for parameter in layer.parameters()] == [True] * 4


def test_outside_training_it_is_its_mean():
    mean, inputs = nn.Linear(3, 2), torch.randn(5, 3)
    assert NoisyLinear(mean).eval()(inputs).equal(mean(inputs))


def test_a_view_follows_the_networks_weights_and_statistics():
    network = nn.Sequential(nn.Linear(3, 3), nn.BatchNorm1d(3))
    view = acting_view(network, noise=False)
    inputs = torch.randn(5, 3)
    network(inputs + 4).square().sum().backward()
    torch.optim.SGD(network.parameters(), 0.1).step()
    seen = view(inputs)
    assert network.training
    assert seen.equal(network.eval()(inputs))
