"""Makes learning indifferent to the units of the reward."""

import torch
from torch import Tensor, nn

TYPICAL_RETURN = 0.25
"""Root mean square. The values, which sum many such returns, then come out near 1 to 10."""


class ReturnScale(nn.Module):
    """Multiplies all returns by one factor, which the first batch that has a reward decides.

    A network's outputs grow by about the learning rate at each update, so values in the hundreds
    take thousands of updates to reach, and values in the thousandths drown in the noise.
    """

    factor: Tensor

    def __init__(self, scale: float) -> None:
        super().__init__()
        self.size = scale * TYPICAL_RETURN
        self.register_buffer("factor", torch.zeros(()))

    def forward(self, returns: Tensor) -> Tensor:
        """With no branch on a value, so that a tape can repeat it."""
        fitting = (self.size / returns.cpu().double().square().mean().sqrt()).to(self.factor)
        self.factor.copy_(self.factor.where(self.factor != 0, fitting.nan_to_num(posinf=0)))
        return returns * self.factor


def return_scale(scale: float | None) -> nn.Module:
    """It belongs inside a network, whose weights mean nothing without it. None scales nothing."""
    return nn.Identity() if scale is None else ReturnScale(scale)
