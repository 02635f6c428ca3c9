"""How an agent is fed: which replay it learns from, and when. Its options derive from these."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from gymnasium.spaces import Box, Space

from rlx.clock import Clock
from rlx.errors import RlxError
from rlx.quantities import Count, Fraction, Natural, Positive
from rlx.replay.memory import require_memory
from rlx.replay.prioritised import Priorities, PrioritisedReplay
from rlx.replay.ring import Ring
from rlx.replay.rollouts import Rollouts
from rlx.replay.uniform import Replay


class Steps(NamedTuple):
    """What there will be to store."""

    frame_space: Box
    action_space: Space[Any]
    envs: int
    history: int  # the frames that make one observation

    def ring(self, capacity: int, setting: str, value: int) -> Ring:
        """`setting` is the one to lower if the ring would not fit in memory."""
        size = capacity * Ring.slot_bytes(self.frame_space, self.action_space)
        require_memory(setting, value, size // value)
        return Ring(capacity, self.frame_space, self.action_space, self.envs)


@dataclass(frozen=True)
class ReplayOptions:
    """Off policy: draws from all that the replay holds."""

    batch_size: Count
    gamma: Fraction
    n_step: Count
    warmup: Natural  # steps before the first update
    steps_per_update: Positive
    prioritised: bool
    priorities: Priorities

    waits_for: ClassVar[str] = "warmup"
    ignores: ClassVar[tuple[str, ...]] = ()

    def make_replay(self, capacity: int, steps: Steps, rng: np.random.Generator) -> Replay:
        if self.batch_size > capacity:
            raise RlxError(
                f"agent.batch_size={self.batch_size} is larger than replay.capacity={capacity}. "
                "Lower the one or raise the other."
            )
        # Each round of the envs writes up to two frames apiece: one that ends, one that begins.
        if capacity < (least := 2 * steps.envs * (steps.history + 1)):
            raise RlxError(
                f"replay.capacity={capacity} cannot hold a step of each of {steps.envs} envs. "
                f"Use at least {least}, or lower num_envs."
            )
        ring = steps.ring(capacity, "replay.capacity", capacity)
        common = ring, steps.history, self.n_step, self.gamma, rng
        return PrioritisedReplay(*common, self.priorities) if self.prioritised else Replay(*common)

    def updates_due(self, replay: Replay, clock: Clock) -> int:
        earned = (clock.steps - self.warmup) / self.steps_per_update
        return max(0, int(earned) - clock.updates)


@dataclass(frozen=True)
class RolloutOptions:
    """On policy: the latest `batch_size` steps, each of them once."""

    batch_size: Count
    gamma: Fraction
    n_step: Count

    waits_for: ClassVar[str] = "batch_size"
    ignores: ClassVar[tuple[str, ...]] = ("replay.capacity",)

    @property
    def steps_per_update(self) -> int:
        return self.batch_size

    def make_replay(self, capacity: int, steps: Steps, rng: np.random.Generator) -> Replay:
        needed = Rollouts.capacity(self.batch_size, steps.envs, steps.history)
        ring = steps.ring(needed, "agent.batch_size", self.batch_size)
        return Rollouts(ring, steps.history, self.n_step, self.gamma, rng)

    def updates_due(self, replay: Replay, clock: Clock) -> int:
        assert isinstance(replay, Rollouts)
        return int(len(replay.fresh) >= self.batch_size)


Feeding = ReplayOptions | RolloutOptions
"""`waits_for` names the option that counts the steps before the first update, and `ignores` the
settings that a search need not vary."""
