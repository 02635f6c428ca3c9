"""Noisy layers (Fortunato et al., 2018): exploration by learned noise on the weights."""

import copy

import torch
from torch import Tensor, nn

from rlx.accelerate import recordable

INITIAL_DEVIATION = 0.5


@recordable
class NoisyLinear(nn.Module):
    """A linear layer plus factorised Gaussian noise, drawn afresh for each sample in training."""

    def __init__(self, mean: nn.Linear) -> None:
        super().__init__()
        self.mean = mean
        self.deviation = nn.Linear(mean.in_features, mean.out_features)
        for parameter in self.deviation.parameters():
            nn.init.constant_(parameter, INITIAL_DEVIATION / mean.in_features**0.5)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = self.mean(inputs)
        if not self.training:
            return outputs
        return outputs + self.deviation(inputs * _noise_like(inputs)) * _noise_like(outputs)


def _noise_like(tensor: Tensor) -> Tensor:
    noise = torch.randn_like(tensor)
    return noise.abs().sqrt_().copysign_(noise)


def acting_view[Network: nn.Module](network: Network, *, noise: bool = False) -> Network:
    """A copy that shares the network's weights and statistics, and stays in evaluation mode.

    Acting through it cannot move batch-norm statistics, and nothing switches modes at each step.
    `noise` keeps the noisy layers on. Make it after the network has reached its device.
    """
    shared = {id(tensor): tensor for tensor in (*network.parameters(), *network.buffers())}
    view = copy.deepcopy(network, shared).eval()
    for layer in view.modules():
        if isinstance(layer, NoisyLinear):
            layer.training = noise
    return view
