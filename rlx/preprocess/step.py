"""The two kinds of step that a chain is made of, and the step that takes any space."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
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
