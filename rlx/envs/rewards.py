"""Reward schemes: they weigh an env's events for learning, and never touch its score."""

from collections.abc import Sequence

import numpy as np

from rlx.common.quantities import Fraction, Positive
from rlx.envs.batch import Outcome
from rlx.errors import RlxError, suggest


class Reward:
    """The weighted sum of a step's events, clipped to [-clip, clip] if asked, times `scale`."""

    def __init__(
        self,
        events: Sequence[str],
        weights: dict[str, float],
        scale: Positive = 1,
        clip: Positive | None = None,
    ) -> None:
        for name in weights:
            if name not in events:
                raise RlxError(
                    f"reward.weights.{name} is not an event of this env. {suggest(name, events)} "
                    "Any env works with reward=native."
                )
        self.weights = np.array([weights.get(name, 0.0) for name in events])
        self.scale = scale
        self.clip = clip

    def __call__(self, outcome: Outcome) -> np.ndarray:
        rewards = self.unscaled(outcome)
        if self.clip is not None:
            rewards = rewards.clip(-self.clip, self.clip)
        return rewards * self.scale

    def unscaled(self, outcome: Outcome) -> np.ndarray:
        return outcome.events @ self.weights


class Shaped(Reward):
    """Adds `gamma * potential(after) - potential(before)`, a continuous hint at every step.

    The hints of an episode sum to a constant, so the best policy stays the same (Ng et al., 1999).
    That holds only with the agent's own gamma, and with no potential after a real ending.
    """

    def __init__(
        self,
        events: Sequence[str],
        weights: dict[str, float],
        gamma: Fraction,
        shaping: float,
        scale: Positive = 1,
        clip: Positive | None = None,
    ) -> None:
        if not {"potential_before", "potential_after"} <= set(events):
            raise RlxError(
                "reward=shaped needs an env that reports the events potential_before and "
                "potential_after, as env=invaders does. Any env works with reward=native."
            )
        super().__init__(events, weights, scale, clip)
        self._before = events.index("potential_before")
        self._after = events.index("potential_after")
        self.gamma = gamma
        self.shaping = shaping

    def __call__(self, outcome: Outcome) -> np.ndarray:
        after = np.where(outcome.terminated, 0, outcome.events[:, self._after])
        hint = self.gamma * after - outcome.events[:, self._before]
        # Added after clipping: clipped hints would no longer cancel out.
        return super().__call__(outcome) + self.scale * self.shaping * hint
