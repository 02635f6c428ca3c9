"""What an agent learns from in one update."""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor


class Sequences(NamedTuple):
    """The steps from each of a batch's states on. Step 0 is the batch's own action."""

    actions: Tensor  # [batch, length, *action]
    rewards: Tensor  # [batch, length]
    next_states: Tensor  # [batch, length, time, *frame]: the state after each step
    valid: Tensor  # bool [batch, length]: false past the episode's end, where the last step repeats
    extras: dict[str, Tensor]  # [batch, length, ...] each


class Batch(NamedTuple):
    states: Tensor  # [2 * batch, time, *frame]: all the states, then all the next states
    actions: Tensor  # [batch, *action]
    returns: Tensor  # [batch]: the discounted rewards of up to n steps
    discounts: Tensor  # [batch]: the weight of the next state's value; 0 after a real ending
    extras: dict[str, Tensor]  # [batch, ...] each: the agent's own, and its `info_fields`
    sequences: Sequences | None = None  # for an agent with a `sequence_length`
    successors: Tensor | None = None  # [batch], in a rollout: where each one's next step is, or -1
    weights: Tensor | None = None  # [batch], from a prioritised replay
    prioritise: Callable[[Tensor], None] | None = None  # takes each sample's absolute error

    def mean(self, losses: Tensor) -> Tensor:
        """Of each sample's loss, with the bias of a prioritised draw undone."""
        return (losses if self.weights is None else losses * self.weights).mean()
