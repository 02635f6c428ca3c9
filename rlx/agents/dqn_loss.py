"""The DQN loss and its variants, as pure functions.

Values are [batch, actions, quantiles] throughout. With one quantile they are plain Q-values.
"""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional

from rlx.common.quantities import Fraction, Natural, NonNegative, Positive


@dataclass(frozen=True)
class Munchausen:
    """Munchausen DQN (Vieillard et al., 2020). At temperature 0 it is advantage learning."""

    alpha: Fraction  # the weight of the bonus; 0 turns it off
    temperature: NonNegative
    clip: Positive | None  # the log-policy term never goes below -clip


@dataclass(frozen=True)
class Caution:
    """Values as if a share of all actions came too late, and the idle one happened in their place.

    An optimal policy is happy to move at the last instant, which fails once keys take any time
    to arrive. This one prefers to move early.
    """

    share: Fraction  # 0 turns it off
    idle_action: Natural


def pick(values: Tensor, actions: Tensor) -> Tensor:
    """Each sample's values for its own action: [batch, quantiles]."""
    return values.gather(1, actions.view(-1, 1, 1).expand(-1, 1, values.shape[2])).squeeze(1)


def scaled_log_policy(q: Tensor, temperature: float) -> Tensor:
    """`t * log softmax(q / t)` of q [batch, actions], which is `q - max q` at t = 0."""
    if temperature == 0:
        return q - q.amax(1, keepdim=True)
    return temperature * functional.log_softmax(q / temperature, 1)


def next_value(values: Tensor, chooser: Tensor, temperature: float) -> Tensor:
    """The next state's worth [batch, quantiles]: `values` of the action that `chooser` prefers.

    DQN lets the target network choose; double DQN lets the online one. Above temperature 0 the
    choice is a softmax policy, and its entropy counts too: sum of pi * (value - t * log pi).
    """
    if temperature == 0 and chooser is values and values.shape[2] == 1:
        return values.amax(1)  # plain DQN, in one operation
    q = chooser.mean(2)
    if temperature == 0:
        return pick(values, q.argmax(1))
    log_policy = scaled_log_policy(q, temperature)[..., None]
    return ((log_policy / temperature).exp() * (values - log_policy)).sum(1)


def munchausen_bonus(values: Tensor, actions: Tensor, options: Munchausen) -> Tensor:
    """`alpha * t * log pi(action | state)`, [batch]. It widens the gap to the best action."""
    log_policy = scaled_log_policy(values.mean(2), options.temperature)
    taken = log_policy.gather(1, actions[:, None]).squeeze(1)
    return options.alpha * (taken if options.clip is None else taken.clamp(min=-options.clip))


def td_target(returns: Tensor, discounts: Tensor, next_values: Tensor) -> Tensor:
    """`y = r + gamma^n * V(s')`, [batch, quantiles]."""
    return torch.addcmul(returns.unsqueeze(1), discounts.unsqueeze(1), next_values)


def td_loss(predicted: Tensor, target: Tensor, kind: Literal["huber", "squared"]) -> Tensor:
    """The loss of each sample, [batch], from predictions and targets [batch, quantiles].

    With several quantiles it is quantile regression (Dabney et al., 2018): every predicted
    quantile meets every target, and errors above and below weigh tau and 1 - tau.
    """
    distance = functional.huber_loss if kind == "huber" else functional.mse_loss
    quantiles = predicted.shape[1]
    if quantiles == 1:
        return distance(predicted, target, reduction="none").squeeze(1)
    predicted, target = torch.broadcast_tensors(predicted[:, :, None], target[:, None, :])
    tau = (torch.arange(quantiles, device=predicted.device)[:, None] + 0.5) / quantiles
    weight = torch.where(target < predicted, 1 - tau, tau)
    return (weight * distance(predicted, target, reduction="none")).mean(2).sum(1)
