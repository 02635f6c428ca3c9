"""The batch that an agent learns from, and what all samplers share to make one."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium.spaces import Space
from torch import Tensor

from rlx.common.clock import Clock
from rlx.common.memory import require_memory
from rlx.data.storage import Storage
from rlx.data.tracing import follow_links, trace
from rlx.errors import RlxError
from rlx.preprocess import Chain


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


PATIENCE = 10_000
"""Draws in a row that may come up empty before sampling gives up."""


class DataSpec(NamedTuple):
    """What there will be to store, and how the agent wants it."""

    chain: Chain
    action_space: Space[Any]
    num_envs: int
    device: torch.device
    sequence_length: int = 0

    def make_storage(self, capacity: int, setting: str, value: int) -> Storage:
        """`setting` is the one to lower if it would not fit in memory."""
        spaces = self.chain.frame_space, self.action_space
        require_memory(setting, value, capacity * Storage(1, *spaces, 1).step_bytes // value)
        return Storage(capacity, *spaces, self.num_envs)


class Sampler(ABC):
    """Says when updates are due, and gives their batches."""

    def __init__(
        self, storage: Storage, spec: DataSpec, n_step: int, gamma: float, steps_per_update: float
    ) -> None:
        self.storage = storage
        self.spec = spec
        self.n_step = n_step
        self.gamma = gamma
        self._period = spec.num_envs * math.ceil(steps_per_update / spec.num_envs)

    @abstractmethod
    def updates_due(self, clock: Clock) -> int: ...

    @abstractmethod
    def sample(self, clock: Clock) -> Batch: ...

    def batches(self, clock: Clock, at_most: int | None = None) -> Iterator[Batch]:
        """One for each update that is due, drawn once the one before has set its priorities."""
        for _ in range(self.updates_due(clock))[:at_most]:
            yield self.sample(clock)
            clock.updates += 1

    def next_update(self, clock: Clock) -> int:
        """The step to collect up to. Counted from 0, so that a longer budget stays in rhythm."""
        return clock.steps - clock.steps % self._period + self._period

    def gather(
        self, size: int, candidates: Callable[[int], np.ndarray]
    ) -> tuple[np.ndarray, Batch]:
        """A batch and its slots, from the first candidates that have a next frame and a past."""
        storage, tensor = self.storage, self._tensor
        windows = np.empty((2, size, self.spec.chain.history), np.int64)
        returns, discounts = np.empty((2, size), np.float32)
        found, links, out = 0, (storage.back, storage.onward), (windows, returns, discounts)
        columns = links, storage.rewards, storage.terminal, storage.written
        for _ in range(PATIENCE):
            drawn = candidates(size - found + size // 4 + 1)  # some are not whole
            if (found := trace(drawn, *columns, self.n_step, self.gamma, found, out)) == size:
                break
        else:
            raise RlxError(
                "The replay holds no whole transition to learn from. Raise replay.capacity. On a "
                "live game, where late steps are dropped, lower env.controls.rate."
            )
        slots = windows[0, :, -1]
        return slots, Batch(
            self._states(windows),
            tensor(storage.actions[slots]),
            tensor(returns),
            tensor(discounts),
            self._extras(slots),
            self._sequences(slots) if self.spec.sequence_length else None,
        )

    def _sequences(self, first: np.ndarray) -> Sequences:
        storage, shape = self.storage, (len(first), self.spec.sequence_length)
        slots, valid = np.empty(shape, np.int64), np.empty(shape, np.bool_)
        windows = np.empty((*shape, self.spec.chain.history), np.int64)
        links = storage.back, storage.onward
        follow_links(first, links, storage.terminal, storage.written, (slots, valid, windows))
        return Sequences(
            self._tensor(storage.actions[slots]),
            self._tensor(storage.rewards[slots]),
            self._states(windows).unflatten(0, shape),
            self._tensor(valid),
            self._extras(slots),
        )

    def _states(self, windows: np.ndarray) -> torch.Tensor:
        """Slots [..., history] -> observations [all of those, time, *frame]."""
        frames = self.storage.frames.take(windows.reshape(-1, windows.shape[-1]), axis=0)
        return self._tensor(self.spec.chain.tail(frames))

    def _extras(self, slots: np.ndarray) -> dict[str, torch.Tensor]:
        return {name: self._tensor(column[slots]) for name, column in self.storage.extras.items()}

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.spec.device)

    def state_dict(self) -> dict[str, Any]:
        return {"ring": self.storage.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.storage.load_state_dict(state["ring"])
