"""One gradient step on a loss, which is the same for every agent."""

import math
from collections.abc import Callable, Iterable
from contextlib import nullcontext

import torch
from torch import Tensor, nn

from rlx.agents.matmul import onednn_pays, through_onednn
from rlx.agents.optimizer import LeanAdam, OptimizerOptions, plain_step
from rlx.agents.tape import Tape
from rlx.clock import Clock
from rlx.errors import Diverged

Objective = Callable[..., tuple[Tensor, ...]]
"""A batch's states and other tensors -> the loss, then anything else that its agent wants back."""


class Descent:
    """Moves `parameters`, which may be only some of the optimizer's, down an objective."""

    def __init__(
        self,
        objective: Objective,
        parameters: Iterable[nn.Parameter],
        lr: float,
        optimizer: torch.optim.Optimizer,
        options: OptimizerOptions,
        taped: bool,
    ) -> None:
        self.objective = objective
        self.parameters = [parameter for parameter in parameters if parameter.requires_grad]
        self.initial_lr = lr
        self.optimizer = optimizer
        self.options = options
        self._weights = max((p.numel() for p in self.parameters if p.ndim == 2), default=0)
        self._differentiate = Tape(self._gradients) if taped else self._gradients

    def lr(self, clock: Clock) -> float:
        return self.initial_lr * self.options.lr_share(clock.progress)

    def __call__(
        self, clock: Clock, states: Tensor, *others: Tensor | None
    ) -> tuple[float, list[Tensor]]:
        """The loss before the step, and the objective's other results, good until the next."""
        with through_onednn() if onednn_pays(len(states), self._weights) else nullcontext():
            (loss, *rest), found = self._differentiate(states, *others)
        if not math.isfinite(value := loss.item()):
            raise Diverged(f"The loss became {value} at step {clock.steps:,}.")
        parameters, gradients = [self.parameters[number] for number in found], [*found.values()]
        self.options.clip(gradients)
        self.optimizer.param_groups[0]["lr"] = self.lr(clock)
        if isinstance(self.optimizer, LeanAdam):
            self.optimizer.lean_step(parameters, gradients)
        else:
            plain_step(self.optimizer, parameters, gradients)
        return value, rest

    def _gradients(self, *inputs: Tensor | None) -> tuple[tuple[Tensor, ...], dict[int, Tensor]]:
        """The objective's results, and the gradient of each parameter that it used, by number."""
        results = self.objective(*inputs)
        # Unlike `autograd.grad`, this lays each gradient out like its parameter, as Adam needs.
        results[0].backward(inputs=self.parameters)
        gradients = {}
        for number, parameter in enumerate(self.parameters):
            if parameter.grad is not None:
                gradients[number], parameter.grad = parameter.grad, None
        return results, gradients
