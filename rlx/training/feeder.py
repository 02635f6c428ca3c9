"""Turns replay samples into the batches that an agent learns from."""

import functools
from collections.abc import Iterator

import numpy as np
import torch

from rlx.agents.agent import Agent, Batch, Turn
from rlx.clock import Clock
from rlx.preprocess import Chain
from rlx.replay import PrioritisedReplay, Replay

MANY_TURNS = 2**62
"""The length that a loader of turns claims. Given none, Lightning would play one turn ahead."""


class Feeder:
    def __init__(self, replay: Replay, chain: Chain, agent: Agent, clock: Clock) -> None:
        self.replay = replay
        self.chain = chain
        self.options = agent.options
        self.device = torch.device(agent.device)
        self.clock = clock

    def updates_due(self) -> int:
        return self.options.updates_due(self.replay, self.clock)

    def turn(self, updates: int) -> Turn:
        return Turn(self.clock, self._batches(updates))

    def _batches(self, count: int) -> Iterator[Batch]:
        """Drawn one at a time, so that each sees the priorities that the one before left."""
        replay, tensor = self.replay, self._tensor
        for _ in range(count):
            slots, windows, actions, returns, discounts = replay.sample(self.options.batch_size)
            states = tensor(self.chain.tail(windows))
            batch = Batch(states, tensor(actions), tensor(returns), tensor(discounts))
            if isinstance(replay, PrioritisedReplay):
                batch = batch._replace(
                    weights=tensor(replay.weights(slots, self.clock.progress)),
                    prioritise=functools.partial(_prioritise, replay, slots),
                )
            yield batch
            self.clock.updates += 1

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)


def _prioritise(replay: PrioritisedReplay, slots: np.ndarray, errors: torch.Tensor) -> None:
    replay.prioritise(slots, errors.cpu().numpy())
