"""TD3 (Fujimoto et al., 2018). With its three changes off, it is DDPG (Lillicrap et al., 2016).

The critics train the encoder, and the actor only reads its features, as in DrQ-v2. On pictures
that takes a third of the convolutions that separate networks would.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np
import torch
from annotated_types import MinLen
from gymnasium.spaces import flatdim
from torch import Tensor

from rlx.agents.agent import Agent, Batch, ReplayOptions, Task, Turn
from rlx.agents.augment import Augment, AugmentOptions
from rlx.agents.descent import Descent
from rlx.agents.optimizer import OptimizerOptions
from rlx.agents.target import TargetNetwork, TargetOptions
from rlx.clock import Clock, Schedule
from rlx.networks.actor_critic import ActorAndCritics
from rlx.networks.encoders import encode
from rlx.networks.views import acting_view
from rlx.quantities import Count, NonNegative, Positive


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


class TD3(Agent):
    Options = TD3Options
    options: TD3Options
    action_kinds = ("continuous",)

    def __init__(self, task: Task, options: TD3Options, rng: np.random.Generator) -> None:
        super().__init__(task, options, rng)
        self.actions = flatdim(task.action_space)
        self.network: ActorAndCritics = ActorAndCritics(
            task.make_encoder(), self.actions, options.critics, options.hidden, options.return_scale
        )
        self.to(task.device)
        network = self.network
        self.target = TargetNetwork(network, options.target)
        self.optimizer = options.optimizer.build(network.parameters(), options.lr)
        self.augment = Augment(options.augment, task)
        self._policy = self.on_arrays(acting_view(network, noise=False).forward)

    @cached_property
    def fit_critics(self) -> Descent:
        """Moves all that the critics' loss depends on, which the actor is not."""
        return self.descent(self.critic_loss, self.options.lr, self.options.optimizer)

    @cached_property
    def fit_actor(self) -> Descent:
        options, actor = self.options, self.network.actor
        return self.descent(
            self.actor_loss, options.actor_lr, options.optimizer, actor.parameters()
        )

    def training_step(self, turn: Turn) -> None:
        clock = turn.clock
        for batch in turn.batches:
            self.fit_return_scale(batch.returns)
            self.target.follow(clock)
            loss, (errors, features) = self.fit_critics(clock, *self.augment(batch).tensors)
            if (clock.updates + 1) % self.options.delay == 0:
                self.fit_actor(clock, features)
            if batch.prioritise is not None:
                batch.prioritise(errors.abs().mean(1))
            self.record(loss=loss)

    def critic_loss(self, *tensors: Any) -> tuple[Tensor, Tensor, Tensor]:
        """`sum_i (y - Q_i(s, a))^2`, with `y = r + gamma^n * min_i Q'_i(s', pi'(s') + noise)`.

        Also the errors [batch, critics] and the states' features.
        """
        batch, target, smoothing = Batch(*tensors), self.target.network, self.options.smoothing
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

    def unused_settings(self) -> dict[str, str]:
        unused = {f"noise.{k}": why for k, why in self.options.noise.unused_settings().items()}
        if not self.options.smoothing.deviation:
            unused["smoothing.clip"] = "agent.smoothing.deviation is 0"
        return unused

    def schedules(self, clock: Clock) -> dict[str, float]:
        return {"noise": self.options.noise(clock), "lr": self.fit_critics.lr(clock)}
