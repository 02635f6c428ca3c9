"""A chain of named steps fitted to an env's observations, and the observer that runs it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box, MultiBinary, Space

from rlx.envs.batch import Indices
from rlx.envs.lazy_picture import drawn
from rlx.envs.spaces import describe
from rlx.errors import RlxError
from rlx.preprocess.auto import Auto
from rlx.preprocess.images import Crop
from rlx.preprocess.step import FrameStep, Step, TemporalStep


class Chain:
    """Raw observation -> frame steps -> frame -> temporal tail -> the network's observation.

    An observation always has a leading time axis, [time, *frame], of length 1 unless stacked.
    """

    def __init__(self, steps: Mapping[str, Step | Auto], raw_space: Space[Any]) -> None:
        self.raw_space = raw_space
        self.frame_steps: dict[str, FrameStep] = {}
        self.tail_steps: dict[str, TemporalStep] = {}
        self._space = raw_space
        self._given = steps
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

    def unused_settings(self) -> dict[str, str]:
        """Those of every step, as "step.setting" under the names in the YAML."""
        return {
            f"{name}.{setting}": reason
            for name, step in self._given.items()
            for setting, reason in step.unused_settings().items()
        }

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
        if isinstance(self._space, MultiBinary):
            self._space = Box(0, 1, self._space.shape, np.int8)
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


class Observer:
    """Runs a chain on episodes as they are played, keeping each env's latest frames."""

    def __init__(self, chain: Chain, copies: int, rng: np.random.Generator) -> None:
        self.chain = chain
        self.rng = rng
        frame = chain.frame_space
        self.windows = np.zeros((copies, chain.history, *frame.shape), frame.dtype)

    def start(self, indices: Indices, raw: Sequence[Any] | np.ndarray) -> np.ndarray:
        """Take the first raw observations of new episodes, and return their frames."""
        frames = self._frames(raw)
        self.windows[indices] = frames[:, None]
        return frames

    def push(self, indices: Indices, raw: Sequence[Any] | np.ndarray) -> np.ndarray:
        """Take the next raw observations, and return their frames."""
        frames = self._frames(raw)
        if self.chain.history > 1:
            self.windows[indices, :-1] = self.windows[indices, 1:]
        self.windows[indices, -1] = frames
        return frames

    def observations(self, indices: Indices) -> np.ndarray:
        """What the network sees now: [indices, time, *frame]."""
        return self.chain.tail(self.windows[indices])

    def _frames(self, raw: Sequence[Any] | np.ndarray) -> np.ndarray:
        frames = self.chain.frames(raw, self.rng)
        if frames.shape[1:] != self.windows.shape[2:]:
            raise RlxError(
                f"An observation gave a frame of shape {list(frames.shape[1:])}, but the env's "
                f"observation_space promises {list(self.windows.shape[2:])}. Make them agree."
            )
        if frames.dtype.kind == "f" and not np.isfinite(frames).all():
            raise RlxError("An observation holds NaN or infinity. Mend the env that produced it.")
        return frames
