"""OpenCV steps on one picture: uint8 [height, width] or [height, width, channels], RGB."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import cv2
import numpy as np
from annotated_types import Ge, Le
from gymnasium.spaces import Box, Space

from rlx.common.quantities import Fraction
from rlx.envs.spaces import describe, has_picture_shape, is_picture
from rlx.errors import RlxError
from rlx.preprocess.step import FrameStep

Side = Annotated[int, Ge(1), Le(8192)]


def _shape(space: Space[Any]) -> tuple[int, ...]:
    if not is_picture(space):
        raise RlxError(
            f"it needs a uint8 picture, but gets {describe(space)}. "
            "For other observations use preprocess=auto."
        )
    return space.shape


def _pictures(*shape: int) -> Box:
    return Box(0, 255, shape, np.uint8)


def _grey_pictures(space: Space[Any]) -> Box:
    """The space of a step that takes and gives grey pictures."""
    if len(shape := _shape(space)) != 2:
        raise RlxError(
            f"it needs a grey picture, but gets {describe(space)}. Put a Grey step before it."
        )
    return _pictures(*shape)


class Grey(FrameStep):
    """Luminance. A picture that is grey already passes through."""

    def fit(self, space: Space[Any]) -> Box:
        height, width, *channels = _shape(space)
        if channels == [2]:
            raise RlxError("it needs 1, 3 or 4 channels, but gets 2. Remove this step.")
        return _pictures(height, width)

    def __call__(self, frame: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if frame.ndim == 2 or frame.shape[2] == 1:
            return frame.reshape(frame.shape[:2])
        return cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)


@dataclass
class Crop(FrameStep):
    """Cuts a fraction off each side, so that one setting serves every resolution."""

    top: Fraction = 0
    bottom: Fraction = 0
    left: Fraction = 0
    right: Fraction = 0

    def fit(self, space: Space[Any]) -> Box:
        height, width, *channels = _shape(space)
        self.symmetric = self.left == self.right
        kept = [part.stop - part.start for part in self._kept(height, width)]
        if min(kept) < 1:
            raise RlxError(
                f"top={self.top}, bottom={self.bottom}, left={self.left}, right={self.right} "
                f"leaves nothing of a {width}x{height} frame. These are the fractions cut away: "
                "opposite sides must add up to less than 1."
            )
        return _pictures(*kept, *channels)

    def _kept(self, height: int, width: int) -> tuple[slice, slice]:
        slack = 1e-9  # 100 * 0.29 is 28.999... in floating point
        return (
            slice(int(height * self.top + slack), int(height * (1 - self.bottom) + slack)),
            slice(int(width * self.left + slack), int(width * (1 - self.right) + slack)),
        )

    def __call__(self, frame: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return frame[self._kept(*frame.shape[:2])]


@dataclass
class Threshold(FrameStep):
    """White above a level, black elsewhere. Triangle and Otsu find the level for each frame."""

    method: Literal["triangle", "otsu", "fixed"] = "triangle"
    level: Annotated[int, Ge(0), Le(255)] = 127

    def fit(self, space: Space[Any]) -> Box:
        methods = {"triangle": cv2.THRESH_TRIANGLE, "otsu": cv2.THRESH_OTSU, "fixed": 0}
        self._flags = cv2.THRESH_BINARY | methods[self.method]
        return _grey_pictures(space)

    def unused_settings(self) -> dict[str, str]:
        return {} if self.method == "fixed" else {"level": "only method=fixed reads it"}

    def __call__(self, frame: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return cv2.threshold(frame, self.level, 255, self._flags)[1]


class Invert(FrameStep):
    """Swaps dark and light."""

    def fit(self, space: Space[Any]) -> Box:
        return _pictures(*_shape(space))

    def __call__(self, frame: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return 255 - frame


@dataclass
class Resize(FrameStep):
    """Area interpolation, which keeps thin lines visible when shrinking. It takes floats too."""

    width: Side
    height: Side

    def fit(self, space: Space[Any]) -> Box:
        if isinstance(space, Box) and has_picture_shape(space) and space.low.dtype.kind == "f":
            return Box(-np.inf, np.inf, (self.height, self.width, *space.shape[2:]))
        return _pictures(self.height, self.width, *_shape(space)[2:])

    def __call__(self, frame: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if frame.dtype != np.uint8:
            frame = frame.astype(np.float32, copy=False)
        resized = cv2.resize(frame, (self.width, self.height), interpolation=cv2.INTER_AREA)
        return resized.reshape(self.height, self.width, *frame.shape[2:])


@dataclass
class Median(FrameStep):
    """The median of each pixel's neighbourhood, which removes salt-and-pepper noise."""

    size: Annotated[int, Ge(1), Le(255)] = 3

    def fit(self, space: Space[Any]) -> Box:
        if self.size % 2 == 0:
            raise RlxError(f"size={self.size} must be odd, such as 3 or 5; 1 changes nothing.")
        shape = _shape(space)
        if self.size > 5 and shape[2:] == (2,):
            raise RlxError(f"size={self.size} needs 1, 3 or 4 channels, but gets 2. Use 3 or 5.")
        return _pictures(*shape)

    def __call__(self, frame: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return frame if self.size == 1 else cv2.medianBlur(frame, self.size).reshape(frame.shape)


@dataclass
class SaltAndPepper(FrameStep):
    """Turns a fraction of the pixels white or black, half each, afresh for every frame."""

    amount: Fraction

    def fit(self, space: Space[Any]) -> Box:
        return _pictures(*_shape(space))

    def __call__(self, frame: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if not self.amount:
            return frame
        chance = rng.random(frame.shape[:2], dtype=np.float32)
        hit = np.flatnonzero(chance < self.amount)
        noisy = frame.copy()
        salt = chance.ravel()[hit, None] < self.amount / 2
        noisy.reshape(chance.size, -1)[hit] = salt * np.uint8(255)
        return noisy


class ChannelsLast(FrameStep):
    """Turns [channels, height, width] into the layout that the other steps take."""

    def fit(self, space: Space[Any]) -> Box:
        if not isinstance(space, Box) or len(space.shape) != 3:
            raise RlxError(f"it needs [channels, height, width], but gets {describe(space)}.")
        low, high = np.moveaxis(space.low, 0, -1), np.moveaxis(space.high, 0, -1)
        return Box(low, high, dtype=low.dtype.type)

    def __call__(self, frame: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return np.ascontiguousarray(np.moveaxis(frame, 0, -1))


@dataclass
class Silhouette(FrameStep):
    """White where a pixel stands out from the background by `contrast` of the most that any does.

    A picture and its negative give the same result, and so does a fade between the two.
    """

    contrast: Fraction = 0.5

    def fit(self, space: Space[Any]) -> Box:
        return _grey_pictures(space)

    def __call__(self, frame: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        background = np.bincount(frame[::8].ravel()).argmax()
        difference = cv2.absdiff(frame, np.full_like(frame, background))
        level = self.contrast * float(difference.max())
        return cv2.threshold(difference, level, 255, cv2.THRESH_BINARY)[1]


class ToUint8(FrameStep):
    """Maps a picture from its space's bounds, such as 0 to 1, to 0 to 255."""

    def fit(self, space: Space[Any]) -> Box:
        if not (isinstance(space, Box) and has_picture_shape(space) and space.is_bounded()):
            raise RlxError(f"it needs a picture with finite bounds, but gets {describe(space)}.")
        self._low, self._high = float(space.low.min()), float(space.high.max())
        self._seen_bright = False
        return _pictures(*space.shape)

    def __call__(self, frame: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        frame = np.asarray(frame, np.float32)
        low, high, span = frame.min(), frame.max(), self._high - self._low
        # Noise may overstep the bounds. Values in other units would all turn white, or black.
        self._seen_bright |= bool(high > self._low + span / 255)
        too_dark = low < high and not self._seen_bright
        if too_dark or not (self._low - span < low and high < self._high + span):
            raise RlxError(
                f"A picture runs from {low:g} to {high:g}, but the env's observation_space "
                f"promises {self._low:g} to {self._high:g}. Make them agree."
            )
        return ((frame - self._low) * (255 / span) + 0.5).clip(0, 255).astype(np.uint8)
