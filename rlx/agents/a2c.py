"""Advantage actor-critic (Mnih et al., 2016): A3C with its workers in step."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np
import torch
from annotated_types import Gt, Le
from gymnasium.spaces import flatdim
from torch import Tensor

from rlx.accelerate import recordable
from rlx.agents.agent import Agent, AgentSpec, Batch, Extras, RolloutOptions
from rlx.agents.optimizer import GradientStep, OptimizerOptions
from rlx.common.clock import Clock
from rlx.common.quantities import NonNegative, Positive
from rlx.envs.spaces import action_kind
from rlx.networks.heads import PolicyAndValue, acting_view

HALF_LOG_TAU = math.log(math.tau) / 2


@dataclass(frozen=True)
class LossOptions:
    value_weight: NonNegative
    entropy_weight: NonNegative
    standardise_advantages: bool  # to mean 0 and deviation 1 within each rollout


@dataclass(frozen=True)
class A2COptions(RolloutOptions):
    lr: Positive
    optimizer: OptimizerOptions
    loss: LossOptions
    return_scale: Positive | None
    initial_deviation: Annotated[float, Gt(0), Le(1)]  # of continuous actions


def categorical(logits: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
    """The log-probability [batch] of each action taken, and the policy's mean entropy."""
    log_policy = logits.log_softmax(1)
    entropy = -(log_policy.exp() * log_policy).sum(1).mean()
    return log_policy.gather(1, actions[:, None]).squeeze(1), entropy


def gaussian(means: Tensor, log_deviation: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
    """The same for actions [batch, actions] drawn independently around `means`."""
    distances = (actions - means) / log_deviation.exp()
    log_density = -distances.square() / 2 - log_deviation - HALF_LOG_TAU
    return log_density.sum(1), (log_deviation + HALF_LOG_TAU + 0.5).sum()


def standardised(advantages: Tensor, options: LossOptions) -> Tensor:
    if not options.standardise_advantages or len(advantages) < 2:
        return advantages
    return (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)


def actor_critic_loss(
    gains: Tensor, errors: Tensor, entropy: Tensor, options: LossOptions
) -> Tensor:
    """`-gain + value_weight * (target - V(s))^2 - entropy_weight * H`, over the batch."""
    return (
        -gains.mean()
        + options.value_weight * errors.square().mean()
        - options.entropy_weight * entropy
    )


@recordable
class A2C(Agent):
    Options: ClassVar[type[A2COptions]] = A2COptions
    options: A2COptions
    network: PolicyAndValue
    action_kinds = ("discrete", "continuous")
    values_name = "probabilities"

    def __init__(self, spec: AgentSpec, options: A2COptions, rng: np.random.Generator) -> None:
        super().__init__(spec, options, rng)
        self.continuous = action_kind(spec.action_space) == "continuous"
        deviation = options.initial_deviation if self.continuous else None
        self.network = PolicyAndValue(
            spec.make_encoder(), flatdim(spec.action_space), deviation, options.return_scale
        )

    def prepare(self) -> None:
        super().prepare()
        self._acting = acting_view(self.network).forward  # a method, so it is no submodule
        self._policy = self.on_arrays(lambda states: self._acting(states)[0])

    def update(self, batch: Batch, clock: Clock) -> None:
        self.network.return_scale.fit(batch.returns, self.network)
        loss, (entropy,) = self.optimize(clock, batch)
        self.limit_deviation()
        self.record(loss=loss, entropy=entropy)

    @cached_property
    def optimize(self) -> GradientStep:
        return self.gradient_step(self.objective, self.options.lr)

    def objective(self, batch: Batch) -> tuple[Tensor, ...]:
        """The gain is `log pi(a|s) * A`, where the advantage `A = target - V(s)` is a constant."""
        states, next_states = batch.states.chunk(2)
        outputs, values = self.network(states, self.bf16)
        with torch.no_grad():
            future = self._acting(next_states, self.bf16)[1]
            targets = self.network.return_scale(batch.returns) + batch.discounts * future
        log_probabilities, entropy = self.log_probabilities(outputs, batch.actions)
        errors, options = targets - values, self.options.loss
        gains = log_probabilities * standardised(errors.detach(), options)
        return actor_critic_loss(gains, errors, entropy, options), entropy

    def log_probabilities(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        if self.continuous:
            return gaussian(outputs, self.network.log_deviation, actions)
        return categorical(outputs, actions)

    def limit_deviation(self) -> None:
        if self.continuous:  # the entropy bonus would widen it for ever, far past the bounds
            self.network.log_deviation.data.clamp_(max=0)

    def act(self, observations: np.ndarray) -> np.ndarray:
        """The likeliest action."""
        outputs = self._policy(observations)
        return outputs.clip(-1, 1) if self.continuous else outputs.argmax(1)

    def explore(
        self, observations: np.ndarray, clock: Clock
    ) -> np.ndarray | tuple[np.ndarray, Extras]:
        return self.sample(self._policy(observations))

    def sample(self, outputs: np.ndarray) -> np.ndarray:
        """A draw from the policy."""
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
