"""What an agent learns from, and how often. Its own options derive from one of these."""

from dataclasses import dataclass

import numpy as np

from rlx.common.memory import require_memory
from rlx.common.quantities import Count, Fraction, Natural, Positive
from rlx.data.replay import PrioritisedReplay, Replay
from rlx.data.rollouts import Rollouts
from rlx.data.sampler import DataSpec, Sampler
from rlx.data.storage import Storage
from rlx.errors import RlxError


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
        storage = _storage(capacity, spec, "replay.capacity", capacity)
        return (PrioritisedReplay if self.prioritised else Replay)(storage, spec, self, rng)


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
        return Rollouts(_storage(needed, spec, "agent.batch_size", self.batch_size), spec, self)


def _storage(capacity: int, spec: DataSpec, setting: str, value: int) -> Storage:
    """`setting` is the one to lower if it would not fit in memory."""
    spaces = spec.chain.frame_space, spec.action_space
    require_memory(setting, value, capacity * Storage(1, *spaces, 1).step_bytes // value)
    return Storage(capacity, *spaces, spec.num_envs)
