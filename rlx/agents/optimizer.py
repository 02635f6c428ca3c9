"""The gradient step that all agents share: backward, clipping, the falling rate, the optimizer."""

import math
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn

from rlx.accelerate import Tape
from rlx.accelerate.kernels import fused_adam_step, onednn_pays, through_onednn
from rlx.common.clock import Clock
from rlx.common.quantities import Fraction, NonNegative, Positive
from rlx.errors import Diverged, RlxError

type Objective = Callable[..., tuple[Tensor, ...]]
"""A batch, or other tensors -> the loss, then anything else that its agent wants back."""


@dataclass(frozen=True)
class OptimizerOptions:
    name: Literal["adam", "rmsprop", "sgd"]
    final_lr_fraction: Fraction  # the learning rate falls linearly, to this share of it
    weight_decay: NonNegative
    clip_norm: Positive | None
    clip_value: Positive | None

    def build(self, parameters: Iterable[nn.Parameter], lr: float) -> torch.optim.Optimizer:
        if self.name == "adam":
            return torch.optim.AdamW(parameters, lr, weight_decay=self.weight_decay, fused=True)
        if self.name == "rmsprop":
            return torch.optim.RMSprop(parameters, lr, weight_decay=self.weight_decay, foreach=True)
        return torch.optim.SGD(parameters, lr, weight_decay=self.weight_decay, foreach=True)

    def scheduled(self, lr: float, clock: Clock) -> float:
        return lr * (1 - (1 - self.final_lr_fraction) * clock.progress)

    def clip(self, gradients: list[Tensor]) -> None:
        """In place. `clip_grad_norm_` costs four times as much on a small network."""
        if self.clip_value is not None:
            torch._foreach_clamp_min_(gradients, -self.clip_value)
            torch._foreach_clamp_max_(gradients, self.clip_value)
        if self.clip_norm is not None:
            norm = torch.linalg.vector_norm(torch.stack(torch._foreach_norm(gradients))).item()
            if norm > self.clip_norm:
                torch._foreach_mul_(gradients, self.clip_norm / norm)


class GradientStep:
    """Minimises an objective by one step at each call."""

    def __init__(
        self,
        objective: Objective,
        optimizer: torch.optim.Optimizer,
        options: OptimizerOptions,
        lr: float,
        parameters: Iterable[nn.Parameter] | None,
        accelerated: bool,
    ) -> None:
        """`parameters` are some of the optimizer's, or None for all."""
        if len(optimizer.param_groups) > 1:
            raise RlxError(
                f"The agent's optimizer has {len(optimizer.param_groups)} parameter groups. Give "
                "it one, and make a `gradient_step` for each part that needs its own learning rate."
            )
        parameters = optimizer.param_groups[0]["params"] if parameters is None else parameters
        self.parameters = [parameter for parameter in parameters if parameter.requires_grad]
        self.objective = objective
        self.optimizer = optimizer
        self.options = options
        self.lr = lr
        self.accelerated = accelerated
        self._weights = max((p.numel() for p in self.parameters if p.ndim == 2), default=0)
        self._backward = Tape(self._gradients) if accelerated else self._gradients

    def __call__(self, clock: Clock, *inputs: Any) -> tuple[float, list[Tensor]]:
        """The loss before the step, and the objective's other results, good until the next."""
        rows = len(getattr(inputs[0], "states", inputs[0]))
        with through_onednn() if onednn_pays(rows, self._weights) else nullcontext():
            (loss, *rest), found = self._backward(*inputs)
        if not math.isfinite(value := loss.item()):
            raise Diverged(f"The loss became {value} at step {clock.steps:,}.")
        parameters, gradients = [self.parameters[number] for number in found], [*found.values()]
        self.options.clip(gradients)
        self.optimizer.param_groups[0]["lr"] = self.options.scheduled(self.lr, clock)
        if not (self.accelerated and fused_adam_step(self.optimizer, parameters, gradients)):
            for parameter, gradient in zip(parameters, gradients, strict=True):
                parameter.grad = gradient
            self.optimizer.step()
            self.optimizer.zero_grad()
        return value, rest

    def _gradients(self, *inputs: Any) -> tuple[tuple[Tensor, ...], dict[int, Tensor]]:
        """The objective's results, and the gradient of each parameter that it used, by number."""
        results = self.objective(*inputs)
        # Unlike `autograd.grad`, this lays each gradient out like its parameter, as Adam needs.
        results[0].backward(inputs=self.parameters)
        gradients = {}
        for number, parameter in enumerate(self.parameters):
            if parameter.grad is not None:
                gradients[number], parameter.grad = parameter.grad, None
        return results, gradients
