"""The optimizer, its falling learning rate and its gradient clipping."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from rlx.quantities import Fraction, NonNegative, Positive


class LeanAdam(torch.optim.AdamW):
    """Fused AdamW. On a small network, torch's own `step` spends five times as long in Python as
    in the kernel that it calls, so every step after the first calls that kernel directly."""

    def __init__(self, parameters: Iterable[nn.Parameter], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, lr, weight_decay=weight_decay, fused=True)
        self._one = torch.ones((), device=self.param_groups[0]["params"][0].device)

    def lean_step(self, parameters: list[nn.Parameter], gradients: list[Tensor]) -> None:
        states = [self.state[parameter] for parameter in parameters]
        if not all(states):
            plain_step(self, parameters, gradients)
            return
        (group,) = self.param_groups
        steps = [state["step"] for state in states]
        torch._foreach_add_(steps, [self._one] * len(steps))
        torch._fused_adamw_(
            parameters,  # type: ignore[arg-type]
            gradients,
            [state["exp_avg"] for state in states],
            [state["exp_avg_sq"] for state in states],
            [],
            steps,
            lr=group["lr"],
            beta1=group["betas"][0],
            beta2=group["betas"][1],
            weight_decay=group["weight_decay"],
            eps=group["eps"],
            amsgrad=False,
            maximize=False,
        )


def plain_step(
    optimizer: torch.optim.Optimizer, parameters: list[nn.Parameter], gradients: list[Tensor]
) -> None:
    for parameter, gradient in zip(parameters, gradients, strict=True):
        parameter.grad = gradient
    optimizer.step()
    optimizer.zero_grad()


@dataclass(frozen=True)
class OptimizerOptions:
    name: Literal["adam", "rmsprop", "sgd"]
    final_lr: Fraction  # share of the learning rate that is left at the end; it falls linearly
    weight_decay: NonNegative
    clip_norm: Positive | None
    clip_value: Positive | None

    def build(self, parameters: Iterable[nn.Parameter], lr: float) -> torch.optim.Optimizer:
        if self.name == "adam":
            return LeanAdam(parameters, lr, self.weight_decay)
        if self.name == "rmsprop":
            return torch.optim.RMSprop(parameters, lr, weight_decay=self.weight_decay, foreach=True)
        return torch.optim.SGD(parameters, lr, weight_decay=self.weight_decay, foreach=True)

    def lr_share(self, progress: float) -> float:
        return 1 - (1 - self.final_lr) * progress

    def clip(self, gradients: list[Tensor]) -> None:
        """In place. `clip_grad_norm_` costs four times as much on a small network."""
        if self.clip_value is not None:
            torch._foreach_clamp_min_(gradients, -self.clip_value)
            torch._foreach_clamp_max_(gradients, self.clip_value)
        if self.clip_norm is not None:
            norm = torch.linalg.vector_norm(torch.stack(torch._foreach_norm(gradients))).item()
            if norm > self.clip_norm:
                torch._foreach_mul_(gradients, self.clip_norm / norm)
