"""The one interface that collection and evaluation see: copies of an env, stepped by row."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

Rows = np.ndarray
"""Indices of the copies that a call concerns: int64 [n], ascending."""
ROW = np.zeros(1, np.int64)
"""The rows of a batch of one."""


class Outcome(NamedTuple):
    """What one step did to each of the rows that took it."""

    events: np.ndarray  # float64 [n, len(EnvBatch.events)]
    terminated: np.ndarray  # bool [n]: the game ended
    truncated: np.ndarray  # bool [n]: time ran out
    scores: np.ndarray  # float64 [n]: the game's own score so far


class EnvBatch(ABC):
    """Copies of an env that never reset on their own.

    Gymnasium's vector envs step every copy, every time. Stepping by row lets evaluation drop a
    finished game, and observing apart from stepping lets a resumed run replay its open episodes
    without drawing them.
    """

    observation_space: gym.Space[Any]
    action_space: gym.Space[Any]
    events: tuple[str, ...]
    """Names of the columns of `Outcome.events`. The first is "reward", the env's own."""
    mirrored_actions: tuple[int, ...] | None = None
    """What each action becomes when the picture is flipped left to right, if the game allows it.
    For continuous actions, the sign that each of their numbers then takes."""
    action_names: tuple[str, ...] = ()
    """For the video, which otherwise numbers them."""
    description: str
    """One line that tells the user what is being played."""
    steps_per_second: float
    """The pace at which a person would watch it."""

    @abstractmethod
    def resize(self, copies: int) -> None:
        """Make rows 0 to `copies - 1` available. Each needs a `reset` before its first step."""

    @abstractmethod
    def reset(self, rows: Rows, seeds: np.ndarray) -> None:
        """Start an episode in each row. Its seed and its actions decide all that happens in it."""

    @abstractmethod
    def step(self, rows: Rows, actions: np.ndarray) -> Outcome:
        """Take one action in each row."""

    @abstractmethod
    def observe(self, rows: Rows) -> Sequence[Any] | np.ndarray:
        """The current raw observation of each row. A picture may be a `LazyPicture`."""

    @abstractmethod
    def render(self, row: int) -> np.ndarray | None:
        """The game as a person sees it, RGB uint8 [height, width, 3]; None if it has no picture."""

    def watched(self) -> AbstractContextManager["EnvBatch"]:
        """The batch on which to call `render`."""
        return nullcontext(self)

    def native_action(self, action: Any) -> Any:
        """An agent's action as the env's own `step` takes it."""
        return action

    def close(self) -> None:  # noqa: B027 (most batches hold nothing to release)
        """Release windows, emulators and the like."""
