"""Makes learning indifferent to the units of the observations and of the rewards."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from rlx.accelerate import recordable

LIMIT = 10.0
"""Standard deviations. An input that was nearly constant so far must not swamp the others."""


@recordable
class Standardise(nn.Module):
    """Shifts and scales each input by its mean and deviation over all training batches so far.

    Unlike batch norm, it treats a sample the same way in training and in acting. The statistics
    are buffers, so target updates and checkpoints carry them.
    """

    batches: Tensor
    mean: Tensor
    variance: Tensor

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.register_buffer("batches", torch.zeros((), dtype=torch.int64))
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("variance", torch.ones(inputs))

    def forward(self, inputs: Tensor) -> Tensor:
        if self.training:
            weight = self.batches.add_(1).reciprocal()
            self.mean.lerp_(inputs.mean(0), weight)
            self.variance.lerp_((inputs - self.mean).square_().mean(0), weight)
        standard = nn.functional.batch_norm(inputs, self.mean, self.variance, eps=1e-12)
        return standard.clamp_(-LIMIT, LIMIT)


TYPICAL_RETURN = 0.25
"""Root mean square. The values, which sum many such returns, then come out near 1 to 10."""
TOLERANCE = 4
"""A batch whose returns are this many times too large sets the factor anew."""


@recordable
class ReturnScale(nn.Module):
    """Multiplies all returns by one factor. It belongs inside a network, like its weights.

    A network's outputs grow by about the learning rate at each update, so values in the hundreds
    take thousands of updates to reach, and values in the thousandths drown in the noise.
    """

    factor: Tensor

    def __init__(self, scale: float | None) -> None:
        """None scales nothing."""
        super().__init__()
        self.size = scale and scale * TYPICAL_RETURN
        if self.size:
            self.register_buffer("factor", torch.zeros(()))

    def forward(self, returns: Tensor) -> Tensor:
        return returns * self.factor if self.size else returns

    def fit(self, returns: Tensor, *networks: Any) -> float:
        """Set the factor from the first batch with a reward, and again when far larger ones come.

        The `networks`' values are then rescaled to match, as in PopArt (van Hasselt et al., 2016).
        Gives the ratio that they were multiplied by.
        """
        if not self.size:
            return 1.0
        before, norm = self.factor.item(), math.hypot(*returns.tolist())
        if before and before * norm <= TOLERANCE * self.size * math.sqrt(len(returns)):
            return 1.0
        fitting = self.size / returns.cpu().double().square().mean().sqrt()
        self.factor.copy_(fitting.float().nan_to_num(posinf=0))
        ratio = self.factor.item() / before if before else 1.0
        for network in networks:
            network.return_scale.factor.copy_(self.factor)
            for weights in network.value_weights():
                weights.detach().mul_(ratio)
        return ratio
