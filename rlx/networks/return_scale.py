"""Makes learning indifferent to the units of the reward."""

import math

import torch
from torch import Tensor, nn

TYPICAL_RETURN = 0.25
"""Root mean square. The values, which sum many such returns, then come out near 1 to 10."""
TOLERANCE = 4
"""A batch whose returns are this many times too large sets the factor anew."""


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

    def fit(self, returns: Tensor) -> float:
        """Set the factor from the first batch with a reward, and again when far larger ones come.

        Gives the ratio by which values that were learned under the old factor must be multiplied.
        """
        if not self.size:
            return 1.0
        before, norm = self.factor.item(), torch.linalg.vector_norm(returns).item()
        if before and before * norm <= TOLERANCE * self.size * math.sqrt(len(returns)):
            return 1.0
        fitting = self.size / returns.cpu().double().square().mean().sqrt()
        self.factor.copy_(fitting.float().nan_to_num(posinf=0))
        return self.factor.item() / before if before else 1.0
