"""Sampling for an on-policy agent: every transition once, as soon as there are enough."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rlx.common.clock import Clock
from rlx.common.quantities import Count, Fraction
from rlx.data.sampler import Batch, DataSpec, Sampler
from rlx.data.storage import Storage


@dataclass(frozen=True)
class RolloutOptions:
    """On policy: a batch is the latest `batch_size` steps, summed over the envs."""

    batch_size: Count
    gamma: Fraction
    n_step: Count

    def first_update(self) -> tuple[str, int]:
        return "batch_size", self.batch_size

    def unused_settings(self) -> dict[str, str]:
        return {"replay.capacity": "this agent learns from its latest steps only"}

    def make_sampler(self, capacity: int, spec: DataSpec, rng: np.random.Generator) -> Sampler:
        # Half holds a rollout, even of one-step episodes, and half keeps its past frames.
        needed = 4 * (self.batch_size + spec.num_envs * spec.chain.history)
        return Rollouts(spec.make_storage(needed, "agent.batch_size", self.batch_size), spec, self)


class Rollouts(Sampler):
    """The latest frames have no link onward yet, so no return runs past its rollout's end."""

    def __init__(self, storage: Storage, spec: DataSpec, options: RolloutOptions) -> None:
        super().__init__(storage, spec, options.n_step, options.gamma, options.batch_size)
        self.size = options.batch_size
        self._taken = 0  # the storage's count of frames at the last sample

    def _fresh(self) -> np.ndarray:
        """The slots that have been acted on since the last sample, or the latest of them."""
        storage = self.storage
        oldest = max(self._taken, storage.written - storage.capacity // 2)
        arrivals = np.arange(oldest, storage.written)
        back = storage.back[arrivals % storage.capacity]
        return (arrivals - back)[back > 0] % storage.capacity

    def updates_due(self, clock: Clock) -> int:
        return int(len(self._fresh()) >= self.size)

    def sample(self, clock: Clock) -> Batch:
        """All that are fresh, oldest first. Envs step together, so that may be a few too many."""
        storage, fresh = self.storage, self._fresh()
        self._taken = storage.written
        slots, batch = self.gather(len(fresh), lambda _: fresh)
        positions = np.full(storage.capacity, -1)
        positions[slots] = np.arange(len(slots))
        successors = positions[(slots + storage.onward[slots]) % storage.capacity]
        return batch._replace(successors=self._tensor(successors))

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"taken": self._taken}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._taken = state["taken"]
