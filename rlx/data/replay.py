"""Experience replay: uniform, or prioritised (Schaul et al., 2016)."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from torch import Tensor

from rlx.common.clock import Clock
from rlx.common.quantities import Count, Fraction, Natural, Positive
from rlx.data.sampler import Batch, DataSpec, Sampler
from rlx.data.storage import Storage
from rlx.errors import RlxError

SMALLEST_ERROR = 1e-6
"""Keeps a transition that is predicted perfectly from never being drawn again."""


@dataclass(frozen=True)
class Priorities:
    exponent: Fraction  # alpha: 0 is uniform, 1 is proportional to the error
    correction: Fraction  # beta at the start; it rises to 1 over the budget


@dataclass(frozen=True)
class ReplayOptions:
    """Off policy: batches are drawn from all that the replay holds."""

    batch_size: Count
    gamma: Fraction
    n_step: Count
    warmup: Natural  # steps before the first update
    steps_per_update: Positive
    prioritised: bool
    priorities: Priorities

    def first_update(self) -> tuple[str, int]:
        """The option that counts the steps before it, and its value."""
        return "warmup", self.warmup

    def unused_settings(self) -> dict[str, str]:
        return {} if self.prioritised else {"agent.priorities": "agent.prioritised is false"}

    def make_sampler(self, capacity: int, spec: DataSpec, rng: np.random.Generator) -> Sampler:
        if self.batch_size > capacity:
            raise RlxError(
                f"agent.batch_size={self.batch_size} is larger than replay.capacity={capacity}. "
                "Lower the one or raise the other."
            )
        # Each round of the envs writes up to two frames apiece: one that ends, one that begins.
        if capacity < (least := 2 * spec.num_envs * (spec.chain.history + 1)):
            raise RlxError(
                f"replay.capacity={capacity} cannot hold a step of each of {spec.num_envs} envs. "
                f"Use at least {least}, or lower num_envs."
            )
        storage = spec.make_storage(capacity, "replay.capacity", capacity)
        return (PrioritisedReplay if self.prioritised else Replay)(storage, spec, self, rng)


class Replay(Sampler):
    """Draws every whole transition in the storage with the same chance."""

    def __init__(
        self, storage: Storage, spec: DataSpec, options: ReplayOptions, rng: np.random.Generator
    ) -> None:
        super().__init__(storage, spec, options.n_step, options.gamma, options.steps_per_update)
        self.options = options
        self.rng = rng

    def updates_due(self, clock: Clock) -> int:
        earned = (clock.steps - self.options.warmup) / self.options.steps_per_update
        return max(0, int(earned) - clock.updates)

    def sample(self, clock: Clock) -> Batch:
        return self.gather(self.options.batch_size, self._draw)[1]

    def _draw(self, count: int) -> np.ndarray:
        return self.rng.integers(len(self.storage), size=count)

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"rng": self.rng.bit_generator.state}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.rng.bit_generator.state = state["rng"]


class PrioritisedReplay(Replay):
    """Draws the transitions with large errors more often, and weighs them down to match."""

    def __init__(
        self, storage: Storage, spec: DataSpec, options: ReplayOptions, rng: np.random.Generator
    ) -> None:
        super().__init__(storage, spec, options, rng)
        self.tree = SumTree(storage.capacity)
        self._highest = 1.0
        self._seen = 0

    def sample(self, clock: Clock) -> Batch:
        """The importance weights undo the bias of the draw; the batch's largest is 1."""
        if self._seen < self.storage.written:
            self._admit_new_slots()
        slots, batch = self.gather(self.options.batch_size, self._draw)
        start, priorities = self.options.priorities.correction, self.tree.leaves[slots]
        weights = (priorities.min() / priorities) ** (start + (1 - start) * clock.progress)
        return batch._replace(
            weights=self._tensor(weights.astype(np.float32)),
            prioritise=functools.partial(self.prioritise, slots),
        )

    def _draw(self, count: int) -> np.ndarray:
        return self.tree.draw(count, self.rng)

    def _admit_new_slots(self) -> None:
        """Give new transitions the highest priority, so that each is soon learned from.

        A frame has no priority until another follows it. An episode's last frame is never drawn,
        so nothing would ever lower a priority that it was given.
        """
        storage = self.storage
        oldest = max(0, storage.written - storage.capacity)
        new = np.arange(max(self._seen, oldest), storage.written)
        self._seen = storage.written
        self.tree.assign(new % storage.capacity, np.zeros(len(new)))
        previous = new - storage.back[new % storage.capacity]
        followed = previous[(previous < new) & (previous >= oldest)] % storage.capacity
        self.tree.assign(followed, np.full(len(followed), self._highest))

    def prioritise(self, slots: np.ndarray, errors: Tensor) -> None:
        sizes = errors.numpy(force=True).astype(np.float64) + SMALLEST_ERROR
        priorities = sizes**self.options.priorities.exponent
        self.tree.assign(slots, priorities)
        self._highest = max(self._highest, float(priorities.max()))

    def state_dict(self) -> dict[str, Any]:
        own = {"tree": self.tree.nodes, "highest": self._highest, "seen": self._seen}
        return super().state_dict() | own

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.tree.nodes[:] = state["tree"]
        self._highest, self._seen = state["highest"], state["seen"]


class SumTree:
    """Draws slots in proportion to their priority, in logarithmic time.

    Node `i` holds the sum of nodes `2i` and `2i + 1`; the second half are the leaves.
    """

    def __init__(self, size: int) -> None:
        self.nodes = np.zeros(2 * max(size, 2))
        self.leaves = self.nodes[len(self.nodes) // 2 :]

    def assign(self, slots: np.ndarray, priorities: np.ndarray) -> None:
        _assign(self.nodes, slots, priorities)

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return _descend(self.nodes, rng.random(count) * self.nodes[1])


@njit(cache=True)
def _assign(nodes: np.ndarray, slots: np.ndarray, priorities: np.ndarray) -> None:
    for index in range(len(slots)):
        node = len(nodes) // 2 + slots[index]
        nodes[node] = priorities[index]
        while node > 1:
            node //= 2
            nodes[node] = nodes[2 * node] + nodes[2 * node + 1]  # summed anew, so nothing drifts


@njit(cache=True)
def _descend(nodes: np.ndarray, masses: np.ndarray) -> np.ndarray:
    first_leaf = len(nodes) // 2
    slots = np.empty(len(masses), np.int64)
    for index, mass in enumerate(masses):
        node = 1
        while node < first_leaf:
            node *= 2
            if mass >= nodes[node] and nodes[node + 1] > 0:
                mass -= nodes[node]
                node += 1
        slots[index] = node - first_leaf
    return slots
