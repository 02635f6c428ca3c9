"""A run's counters, and the schedules that follow them."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from rlx.common.quantities import Count, Fraction, Natural, Positive


@dataclass(frozen=True)
class Budget:
    """Spent when either limit is reached."""

    steps: Count | None
    episodes: Count | None

    def share(self, steps: int, episodes: int) -> float:
        """How much of it these counts use up, from 0 to 1."""
        by_steps = steps / self.steps if self.steps else 0.0
        by_episodes = episodes / self.episodes if self.episodes else 0.0
        return min(1.0, max(by_steps, by_episodes))


class Clock:
    """Stopping, saving and schedules read this, never Lightning's count of optimizer calls.

    `horizon` is the budget that schedules span, which is normally the same.
    """

    def __init__(self, budget: Budget, horizon: Budget) -> None:
        self.budget = budget
        self.horizon = horizon
        self.steps = 0
        self.episodes = 0
        self.updates = 0
        self._seconds = 0.0
        self._since: float | None = None

    @property
    def progress(self) -> float:
        return self.horizon.share(self.steps, self.episodes)

    @property
    def spent(self) -> float:
        return self.budget.share(self.steps, self.episodes)

    @property
    def finished(self) -> bool:
        return self.spent >= 1

    @property
    def seconds(self) -> float:
        """Time spent training, evaluation left out."""
        return self._seconds + (0 if self._since is None else time.perf_counter() - self._since)

    @contextmanager
    def running(self, on: bool = True) -> Iterator[None]:
        """Count the block's seconds as training, or with False, leave them out."""
        was_on = self._since is not None
        self._switch(on)
        try:
            yield
        finally:
            self._switch(was_on)

    def _switch(self, on: bool) -> None:
        self._seconds, self._since = self.seconds, time.perf_counter() if on else None

    def state_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("steps", "episodes", "updates", "seconds")}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.steps, self.episodes, self.updates = (
            int(state[name]) for name in ("steps", "episodes", "updates")
        )
        self._seconds = float(state["seconds"])


@dataclass(frozen=True)
class Schedule:
    """Falls from `start` to `end`. Linear arrives after `length`; exponential covers 63% in it."""

    start: Fraction
    end: Fraction
    length: Positive
    unit: Literal["budget", "steps", "episodes"]
    shape: Literal["linear", "exponential"]
    delay: Natural = 0  # steps for which it stays at `start`, such as a warm-up

    def __call__(self, clock: Clock) -> float:
        elapsed = getattr(clock, "progress" if self.unit == "budget" else self.unit) / self.length
        if self.delay:  # the share of that which came after the delay, in any unit
            elapsed *= max(0, clock.steps - self.delay) / max(clock.steps, 1)
        left = max(0.0, 1 - elapsed) if self.shape == "linear" else math.exp(-elapsed)
        return self.end + (self.start - self.end) * left

    def unused_settings(self) -> dict[str, str]:
        names = ("length", "unit", "shape", "delay") if self.start == self.end else ()
        return dict.fromkeys(names, "its start and end are equal")


class Cadence:
    """Due every `steps` env steps; without that, `times` times over the budget. And at the end."""

    def __init__(self, clock: Clock, steps: int | None, times: int) -> None:
        self.clock = clock
        self.last = (0, 0)
        """The steps and episodes at which it was last done."""
        horizon = clock.horizon
        self._steps = steps or (horizon.steps and max(1, horizon.steps // times))
        self._episodes = None if steps else horizon.episodes and max(1, horizon.episodes // times)

    def due(self) -> bool:
        clock, (steps, episodes) = self.clock, self.last
        return clock.steps > steps and bool(
            (self._steps and clock.steps // self._steps > steps // self._steps)
            or (self._episodes and clock.episodes // self._episodes > episodes // self._episodes)
            or clock.finished
        )

    def done(self) -> None:
        self.last = (self.clock.steps, self.clock.episodes)
