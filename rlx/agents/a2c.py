"""Advantage actor-critic: A3C with its workers in step, so that one update serves them all."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
import torch
from annotated_types import Gt, Le
from gymnasium.spaces import flatdim
from torch import Tensor

from rlx.agents import a2c_loss
from rlx.agents.agent import Agent, RolloutOptions, Task, Turn
from rlx.agents.descent import Descent
from rlx.agents.optimizer import OptimizerOptions
from rlx.clock import Clock
from rlx.envs.spaces import action_kind
from rlx.networks.actor_critic import PolicyAndValue
from rlx.networks.views import acting_view
from rlx.quantities import Positive


@dataclass(frozen=True)
class A2COptions(RolloutOptions):
    lr: Positive
    optimizer: OptimizerOptions
    loss: a2c_loss.LossOptions
    return_scale: Positive | None
    initial_deviation: Annotated[float, Gt(0), Le(1)]  # of continuous actions


class A2C(Agent):
    Options = A2COptions
    options: A2COptions
    action_kinds = ("discrete", "continuous")
    metrics = ("loss", "entropy")
    values_name = "probabilities"

    def __init__(self, task: Task, options: A2COptions, rng: np.random.Generator) -> None:
        super().__init__(task, options, rng)
        self.continuous = action_kind(task.action_space) == "continuous"
        deviation = options.initial_deviation if self.continuous else None
        self.network: PolicyAndValue = PolicyAndValue(
            task.make_encoder(), flatdim(task.action_space), deviation, options.return_scale
        )
        self.to(task.device)
        self.optimizer = options.optimizer.build(self.network.parameters(), options.lr)
        self._steady = acting_view(self.network, noise=False).forward
        self._policy = self.on_arrays(lambda states: self._steady(states)[0])

    @cached_property
    def descend(self) -> Descent:
        return self.descent(self.objective, self.options.lr, self.options.optimizer)

    def training_step(self, turn: Turn) -> None:
        for states, actions, returns, discounts, *_ in turn.batches:
            self.fit_return_scale(returns)
            loss, (entropy,) = self.descend(turn.clock, states, actions, returns, discounts)
            if self.continuous:  # the entropy bonus would widen it for ever, far past the bounds
                self.network.log_deviation.data.clamp_(max=0)
            self.record(loss=loss, entropy=entropy.item())

    def objective(
        self, both: Tensor, actions: Tensor, returns: Tensor, discounts: Tensor
    ) -> tuple[Tensor, Tensor]:
        states, next_states = both.chunk(2)
        outputs, values = self.network(states, self.bf16)
        with torch.no_grad():
            future = self._steady(next_states, self.bf16)[1]
            targets = self.network.return_scale(returns) + discounts * future
        if self.continuous:
            taken, entropy = a2c_loss.gaussian(outputs, self.network.log_deviation, actions)
        else:
            taken, entropy = a2c_loss.categorical(outputs, actions)
        return a2c_loss.a2c_loss(taken, entropy, values, targets, self.options.loss), entropy

    def act(self, observations: np.ndarray) -> np.ndarray:
        """The likeliest action."""
        outputs = self._policy(observations)
        return outputs.clip(-1, 1) if self.continuous else outputs.argmax(1)

    def explore(self, observations: np.ndarray, clock: Clock) -> np.ndarray:
        """A draw from the policy."""
        outputs = self._policy(observations)
        if not self.continuous:
            return (outputs + self.rng.gumbel(size=outputs.shape)).argmax(1)
        deviation = np.exp(self.network.log_deviation.numpy(force=True))
        return outputs + deviation * self.rng.standard_normal(outputs.shape, np.float32)

    def action_values(self, observations: np.ndarray) -> np.ndarray | None:
        if self.continuous:
            return None
        return torch.from_numpy(self._policy(observations)).softmax(1).numpy()

    def unused_settings(self) -> dict[str, str]:
        return {} if self.continuous else {"initial_deviation": "this env's actions are discrete"}

    def schedules(self, clock: Clock) -> dict[str, float]:
        return {"lr": self.descend.lr(clock)}
