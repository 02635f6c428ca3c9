"""The slowly moving copy of a network that learning bootstraps from."""

import copy
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import torch
from annotated_types import Gt, Le
from torch import Tensor, nn

from rlx.accelerate import recordable
from rlx.common.clock import Clock
from rlx.common.quantities import Count


@dataclass(frozen=True)
class TargetOptions:
    every: Count
    unit: Literal["steps", "episodes", "updates"]
    tau: Annotated[float, Gt(0), Le(1)]  # how far each update moves it: 1 is a hard copy


@recordable
class TargetNetwork[Network: nn.Module](nn.Module):
    def __init__(self, online: Network, options: TargetOptions) -> None:
        super().__init__()
        self.network = copy.deepcopy(online).requires_grad_(False).eval()
        self.options = options
        self._periods = 0
        # Buffers too: without the online network's batch-norm statistics its weights mean nothing.
        pairs = zip(self.network.state_dict().values(), online.state_dict().values(), strict=True)
        floats = [pair for pair in pairs if pair[0].is_floating_point()]
        self._own, self._online = (list(side) for side in zip(*floats, strict=True))

    def forward(self, *inputs: Any) -> Tensor:
        return self.network(*inputs)

    def train(self, mode: bool = True) -> Self:
        """Stay in evaluation mode, or bootstrapping would move the batch-norm statistics."""
        return self

    def update(self, clock: Clock) -> None:
        """Move toward the online network once for each period that has ended since last time."""
        periods = getattr(clock, self.options.unit) // self.options.every
        if periods > self._periods:
            weight = 1 - (1 - self.options.tau) ** (periods - self._periods)
            torch._foreach_lerp_(self._own, self._online, weight)
            self._periods = periods

    def copy_online(self) -> None:
        torch._foreach_copy_(self._own, self._online)

    def get_extra_state(self) -> Any:
        return torch.tensor(self._periods)

    def set_extra_state(self, state: Any) -> None:
        self._periods = int(state)
