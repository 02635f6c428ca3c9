"""Named steps, fitted to an env's observations."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Space

from rlx.errors import RlxError
from rlx.lazy_picture import drawn
from rlx.preprocess.auto import Auto
from rlx.preprocess.images import Crop
from rlx.preprocess.step import FrameStep, Step, TemporalStep
from rlx.spaces import describe


class Chain:
    """Raw observation -> frame steps -> frame -> temporal tail -> the network's observation.

    An observation always has a leading time axis, [time, *frame], of length 1 unless stacked.
    """

    def __init__(self, steps: Mapping[str, Step | Auto], raw_space: Space[Any]) -> None:
        self.raw_space = raw_space
        self.frame_steps: dict[str, FrameStep] = {}
        self.tail_steps: dict[str, TemporalStep] = {}
        self._space = raw_space
        for name, step in steps.items():
            if isinstance(step, Auto):  # its choices must not take the names of the user's steps
                for choice, chosen in step.steps(self._space).items():
                    self._append(f"{name} ({choice})", chosen)
            else:
                self._append(name, step)
        if not self.tail_steps:
            self._begin_tail()
        assert isinstance(self._space, Box)
        self.space: Box = self._space
        self._crops_first = type(next(iter(self.frame_steps.values()), None)) is Crop
        self.history = 1 + sum(step.looks_back for step in self.tail_steps.values())

    @property
    def steps(self) -> dict[str, Step]:
        return {**self.frame_steps, **self.tail_steps}

    def _append(self, name: str, step: Step) -> None:
        if isinstance(step, TemporalStep):
            if not self.tail_steps:
                self._begin_tail()
            self.tail_steps[name] = step
        elif self.tail_steps:
            raise RlxError(
                f"preprocess.{name} works on single frames, so it must come before "
                f"preprocess.{next(iter(self.tail_steps))}. Reorder the chain's YAML."
            )
        else:
            assert isinstance(step, FrameStep)
            self.frame_steps[name] = step
        try:
            self._space = step.fit(self._space)
        except RlxError as error:
            raise RlxError(f"preprocess.{name} does not fit: {error}") from error

    def _begin_tail(self) -> None:
        if not isinstance(self._space, Box):
            raise RlxError(
                f"The env gives {describe(self._space)}, and no preprocessing step turns that "
                "into an array. Use preprocess=auto."
            )
        self.frame_space: Box = self._space
        low, high = self._space.low[None], self._space.high[None]
        self._space = Box(low, high, dtype=low.dtype.type)

    def frames(self, raw: Sequence[Any] | np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Raw observations of several envs -> frames [envs, *frame]."""
        if self.frame_steps:
            raw = [self._frame(one, rng) for one in raw]  # each while it is still in the cache
        return np.asarray(raw, self.frame_space.dtype)

    def _frame(self, frame: Any, rng: np.random.Generator) -> np.ndarray:
        if not self._crops_first:
            frame = drawn(frame)
        for step in self.frame_steps.values():
            frame = step(frame, rng)
        return frame

    def tail(self, windows: np.ndarray) -> np.ndarray:
        """Windows [batch, history, *frame] -> observations [batch, time, *frame]."""
        for step in self.tail_steps.values():
            windows = step(windows)
        return windows
