"""TD3 (Fujimoto et al., 2018). With its three changes off, it is DDPG (Lillicrap et al., 2016).

The critics train the encoder, and the actor only reads its features, as in DrQ-v2. On pictures
that takes a third of the convolutions that separate networks would.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
import torch
from annotated_types import MinLen
from gymnasium.spaces import flatdim
from torch import Tensor

from rlx.accelerate import recordable
from rlx.agents.agent import Agent, AgentSpec, Batch, ReplayOptions
from rlx.agents.augment import Augment, AugmentOptions
from rlx.agents.optimizer import GradientStep, OptimizerOptions
from rlx.agents.target import TargetNetwork, TargetOptions
from rlx.common.clock import Clock, Schedule
from rlx.common.quantities import Count, NonNegative, Positive
from rlx.networks.encoders import encode
from rlx.networks.heads import ActorAndCritics, acting_view


@dataclass(frozen=True)
class Smoothing:
    """Noise on the next action, so that a narrow peak in a critic is worth nothing."""

    deviation: NonNegative  # 0 turns it off
    clip: NonNegative


@dataclass(frozen=True)
class TD3Options(ReplayOptions):
    lr: Positive
    actor_lr: Positive
    optimizer: OptimizerOptions
    return_scale: Positive | None
    hidden: Annotated[list[Count], MinLen(1)]  # the layers of the actor and of each critic
    noise: Schedule  # the deviation of what exploring adds to an action
    target: TargetOptions
    critics: Count  # targets take the lowest of their values
    delay: Count  # updates of the critics for each of the actor
    smoothing: Smoothing
    augment: AugmentOptions


@recordable
class TD3(Agent):
    Options = TD3Options
    options: TD3Options
    network: ActorAndCritics
    action_kinds = ("continuous",)

    def __init__(self, spec: AgentSpec, options: TD3Options, rng: np.random.Generator) -> None:
        super().__init__(spec, options, rng)
        self.actions = flatdim(spec.action_space)
        self.network = ActorAndCritics(
            spec.make_encoder(), self.actions, options.critics, options.hidden, options.return_scale
        )

    def prepare(self) -> None:
        super().prepare()
        self.target = TargetNetwork(self.network, self.options.target)
        self.augment = Augment(self.options.augment, self)
        self._policy = self.on_arrays(acting_view(self.network).forward)

    def update(self, batch: Batch, clock: Clock) -> None:
        self.network.return_scale.fit(batch.returns, self.network, self.target.network)
        self.target.update(clock)
        loss, (errors, features) = self.optimize_critics(clock, self.augment(batch))
        if (clock.updates + 1) % self.options.delay == 0:
            self.optimize_actor(clock, features)
        if batch.prioritise is not None:
            batch.prioritise(errors.abs().mean(1))
        self.log("loss", loss)

    @cached_property
    def optimize_critics(self) -> GradientStep:
        """The encoder learns here too."""
        return self.gradient_step(self.critic_loss, self.options.lr)

    @cached_property
    def optimize_actor(self) -> GradientStep:
        actor = self.network.actor.parameters()
        return self.gradient_step(self.actor_loss, self.options.actor_lr, actor)

    def critic_loss(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """`sum_i (y - Q_i(s, a))^2`, with `y = r + gamma^n * min_i Q'_i(s', pi'(s') + noise)`.

        Also the errors [batch, critics] and the states' features.
        """
        target, smoothing = self.target.network, self.options.smoothing
        states, next_states = batch.states.chunk(2)
        with torch.no_grad():
            next_features = encode(target.encoder, next_states, self.bf16)
            next_actions = target.actor(next_features)
            if smoothing.deviation:
                noise = torch.randn_like(next_actions) * smoothing.deviation
                noise = noise.clamp(-smoothing.clip, smoothing.clip)
                next_actions = (next_actions + noise).clamp(-1, 1)
            future = target.values(next_features, next_actions).amin(1)
            wanted = self.network.return_scale(batch.returns) + batch.discounts * future
        features = encode(self.network.encoder, states, self.bf16)
        errors = wanted[:, None] - self.network.values(features, batch.actions)
        return batch.mean(errors.square().sum(1)), errors.detach(), features.detach()

    def actor_loss(self, features: Tensor) -> tuple[Tensor]:
        """`-Q_1(s, pi(s))`."""
        return (-self.network.values(features, self.network.actor(features), critics=1).mean(),)

    def act(self, observations: np.ndarray) -> np.ndarray:
        return self._policy(observations)

    def explore(self, observations: np.ndarray, clock: Clock) -> np.ndarray:
        """Uniform during the warm-up, then the policy plus Gaussian noise."""
        shape = len(observations), self.actions
        if clock.steps < self.options.warmup:
            return self.rng.uniform(-1, 1, shape).astype(np.float32)
        noise = self.options.noise(clock) * self.rng.standard_normal(shape, np.float32)
        return (self.act(observations) + noise).clip(-1, 1)

    def load_network(self, weights: dict[str, Tensor]) -> None:
        super().load_network(weights)
        self.target.copy_online()

    def unused_settings(self) -> dict[str, str]:
        unused = {f"noise.{k}": why for k, why in self.options.noise.unused_settings().items()}
        if not self.options.smoothing.deviation:
            unused["smoothing.clip"] = "agent.smoothing.deviation is 0"
        return unused

    def schedules(self, clock: Clock) -> dict[str, float]:
        return {"noise": self.options.noise(clock)} | super().schedules(clock)
