"""The two kinds of step that a chain is made of, and those that are not for pictures."""

from abc import ABC, abstractmethod
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le
from gymnasium.spaces import Box, Dict, Space, flatdim, flatten

from rlx.envs.spaces import describe, has_fixed_size
from rlx.errors import RlxError


class Step(ABC):
    """Anything that a chain's YAML may name."""

    symmetric = True
    """Whether a mirrored input gives the mirrored output, which mirroring relies on."""

    @abstractmethod
    def fit(self, space: Space[Any]) -> Box:
        """The space that this step turns `space` into. Raises `RlxError` if it cannot take it."""

    def unused_settings(self) -> dict[str, str]:
        """Constructor arguments that have no effect as things are set, each with the reason."""
        return {}


class FrameStep(Step):
    """Works on one frame. The replay stores the output of a chain's last frame step."""

    @abstractmethod
    def __call__(self, frame: Any, rng: np.random.Generator) -> np.ndarray:
        """Process a frame, leaving it unchanged. Chance comes from `rng`, so that runs repeat."""


class TemporalStep(Step):
    """Works on a window of an episode's latest frames, when acting and when sampling alike."""

    looks_back: int
    """How many frames before the present one it needs."""

    @abstractmethod
    def __call__(self, windows: np.ndarray) -> np.ndarray:
        """Process windows [batch, time, ...], oldest frame first."""


class Flatten(FrameStep):
    """One float32 vector from anything that Gymnasium flattens; discrete parts become one-hot."""

    symmetric = False

    def fit(self, space: Space[Any]) -> Box:
        for key, part in space.items() if isinstance(space, Dict) else ():
            if not has_fixed_size(part):
                raise RlxError(
                    f"the field '{key}' is {describe(part)}, which has no fixed size. "
                    "Leave it out with gymnasium.wrappers.FilterObservation."
                )
        if not has_fixed_size(space):
            raise RlxError(
                f"{describe(space)} has no fixed size. Wrap the env so that it gives arrays."
            )
        self._space = space
        return Box(-np.inf, np.inf, (flatdim(space),), np.float32)

    def __call__(self, frame: Any, rng: np.random.Generator) -> np.ndarray:
        return np.asarray(flatten(self._space, frame), np.float32)


class Stack(TemporalStep):
    """The latest `frames` frames, oldest first."""

    def __init__(self, frames: Annotated[int, Ge(1), Le(256)]) -> None:
        self.looks_back = frames - 1

    def fit(self, space: Space[Any]) -> Box:
        assert isinstance(space, Box)
        time = np.arange(len(space.low) + self.looks_back).clip(max=len(space.low) - 1)
        return Box(space.low[time], space.high[time], dtype=space.low.dtype.type)

    def __call__(self, windows: np.ndarray) -> np.ndarray:
        return windows  # asking for a longer window is all that stacking takes


class Difference(TemporalStep):
    """Each frame minus the one before it, in a signed type: uint8 would wrap around."""

    looks_back = 1

    def fit(self, space: Space[Any]) -> Box:
        assert isinstance(space, Box)
        self._dtype = np.int16 if space.dtype == np.uint8 else np.float32
        with np.errstate(over="ignore"):  # some envs give the largest float as their bound
            reach = space.high.astype(self._dtype) - space.low.astype(self._dtype)
        return Box(-reach, reach, dtype=self._dtype)

    def __call__(self, windows: np.ndarray) -> np.ndarray:
        return np.subtract(windows[:, 1:], windows[:, :-1], dtype=self._dtype)
