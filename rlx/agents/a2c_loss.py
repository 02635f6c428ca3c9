"""The loss of advantage actor-critic (Mnih et al., 2016), as pure functions."""

import math
from dataclasses import dataclass

from torch import Tensor

from rlx.quantities import NonNegative

HALF_LOG_TAU = math.log(math.tau) / 2


@dataclass(frozen=True)
class LossOptions:
    value_weight: NonNegative
    entropy_weight: NonNegative
    standardise_advantages: bool  # to mean 0 and deviation 1 within each batch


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


def a2c_loss(
    log_probabilities: Tensor,
    entropy: Tensor,
    values: Tensor,
    targets: Tensor,
    options: LossOptions,
) -> Tensor:
    """`-log pi(a|s) * A + value_weight * A^2 - entropy_weight * H`, with `A = target - V(s)`.

    In the first term the advantage is a constant: the policy must not move the value to suit it.
    """
    errors = targets - values
    advantages = errors.detach()
    if options.standardise_advantages and len(advantages) > 1:
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
    return (
        -(log_probabilities * advantages).mean()
        + options.value_weight * errors.square().mean()
        - options.entropy_weight * entropy
    )
