"""Proximal policy optimisation (Schulman et al., 2017), on A2C's network and policy."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from rlx.accelerate import recordable
from rlx.agents.a2c import A2C, A2COptions, actor_critic_loss, standardised
from rlx.agents.agent import Batch, Extras
from rlx.common.clock import Clock
from rlx.common.quantities import Count, Fraction, Positive


@dataclass(frozen=True)
class PPOOptions(A2COptions):
    n_step: ClassVar[int] = 1  # type: ignore[misc]  # GAE chains one-step errors itself
    epochs: Count  # passes over each rollout
    minibatches: Count  # in each pass
    gae_lambda: Fraction
    clip_range: Positive


def generalised_advantages(errors: Tensor, weights: Tensor, successors: Tensor) -> Tensor:
    """`A_t = error_t + weight_t * A_{t+1}` (Schulman et al., 2016), all of them [batch]."""
    advantages = [*errors.tolist(), 0.0]  # which is what a successor of -1 finds
    steps = zip(range(len(errors)), weights.tolist(), successors.tolist(), strict=True)
    for step, weight, successor in reversed(list(steps)):
        advantages[step] += weight * advantages[successor]
    return errors.new_tensor(advantages[:-1])


def clipped_gains(ratios: Tensor, advantages: Tensor, clip_range: float) -> Tensor:
    """`min(r * A, clip(r, 1 - e, 1 + e) * A)`: moving the policy further than e gains nothing."""
    return (ratios * advantages).minimum(ratios.clamp(1 - clip_range, 1 + clip_range) * advantages)


@recordable
class PPO(A2C):
    Options = PPOOptions
    options: PPOOptions

    def prepare(self) -> None:
        super().prepare()
        self._outputs_and_value = self.on_arrays(lambda x: torch.column_stack(self._acting(x)))

    def explore(self, observations: np.ndarray, clock: Clock) -> tuple[np.ndarray, Extras]:
        both = self._outputs_and_value(observations)
        outputs, values = both[:, :-1], both[:, -1]
        actions = self.sample(outputs)
        return actions, {
            "log_probability": self._log_probability(outputs, actions),
            "value": values,
        }

    def _log_probability(self, outputs: np.ndarray, actions: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            tensors = (torch.from_numpy(array).to(self.device) for array in (outputs, actions))
            return self.log_probabilities(*tensors)[0].numpy(force=True)

    def update(self, batch: Batch, clock: Clock) -> None:
        options = self.options
        advantages, targets = self.advantages(batch)
        states, old = batch.states.chunk(2)[0], batch.extras["log_probability"]
        columns = states, batch.actions, old, standardised(advantages, options.loss), targets
        for _ in range(options.epochs):
            order = torch.from_numpy(self.rng.permutation(len(states))).to(self.device)
            shuffled = (
                column.index_select(0, order).chunk(options.minibatches) for column in columns
            )
            for minibatch in zip(*shuffled, strict=True):
                loss, (entropy, kl) = self.optimize(clock, *minibatch)
                self.limit_deviation()
                self.record(loss=loss, entropy=entropy, approx_kl=kl)

    @torch.no_grad()
    def advantages(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each step's advantage, and the target for its value."""
        assert batch.successors is not None
        scale, weights = self.network.return_scale, self.options.gae_lambda * batch.discounts
        returns = generalised_advantages(batch.returns, weights, batch.successors)
        values = batch.extras["value"] * scale.fit(returns, self.network)
        future, last = values[batch.successors], batch.successors < 0
        future[last] = self._acting(batch.states.chunk(2)[1][last])[1]
        errors = scale(batch.returns) + batch.discounts * future - values
        advantages = generalised_advantages(errors, weights, batch.successors)
        return advantages, advantages + values

    def objective(  # type: ignore[override]
        self, states: Tensor, actions: Tensor, old: Tensor, advantages: Tensor, targets: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The loss, the entropy, and an estimate of how far the policy has moved from the `old`."""
        outputs, values = self.network(states, self.bf16)
        log_probabilities, entropy = self.log_probabilities(outputs, actions)
        ratios = (log_ratios := log_probabilities - old).exp()
        gains = clipped_gains(ratios, advantages, self.options.clip_range)
        loss = actor_critic_loss(gains, targets - values, entropy, self.options.loss)
        return loss, entropy, (ratios - 1 - log_ratios).detach().mean()
