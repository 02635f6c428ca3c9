"""Chooses the steps for an env that rlx has never seen, from its observation space."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Space

from rlx.common.quantities import Count
from rlx.envs.spaces import MAX_CHANNELS, has_picture_shape, is_picture
from rlx.preprocess.images import ChannelsLast, Resize, Side, ToUint8
from rlx.preprocess.step import Flatten, Stack, Step

SMALLEST_PICTURE = 16
"""A grid with a shorter side than this is a table of cells, and is flattened."""
PIXEL_BOUNDS = ((0, 1), (0, 255), (-1, 1))


@dataclass
class Auto:
    """Pictures are shrunk to at most `size` a side and stacked. All else becomes one vector.

    With `use_bounds`, a grid is a picture if it has colour channels, the bounds of pixels, or
    small integers. Without, every grid is one, and only uint8 is shrunk.
    """

    size: Side
    frames: Count
    use_bounds: bool = True

    def steps(self, space: Space[Any]) -> dict[str, Step]:
        self._unused = dict.fromkeys(("size", "frames"), "the observations are not pictures")
        if isinstance(space, Box) and space.dtype == np.float32 and len(space.shape) == 1:
            return {}
        steps: dict[str, Step] = {}
        if isinstance(space, Box) and len(space.shape) == 3 and space.shape[0] <= MAX_CHANNELS:
            steps["channels_last"] = ChannelsLast()
            space = steps["channels_last"].fit(space)
        if not isinstance(space, Box) or len(space.shape) not in (2, 3):
            return {"flatten": Flatten()}
        height, width = space.shape[:2]
        if min(height, width) < SMALLEST_PICTURE:
            return {"flatten": Flatten()}

        shrinks = is_picture(space)
        if self.use_bounds:
            bounds = float(space.low.min()), float(space.high.max())
            floats = space.low.dtype.kind == "f"
            pixels = bounds in PIXEL_BOUNDS
            tiles = not floats and max(map(abs, bounds)) <= 255
            if not (pixels or tiles or (has_picture_shape(space) and len(space.shape) == 3)):
                return {"flatten": Flatten()}
            shrinks |= has_picture_shape(space) and (pixels or floats)
            if shrinks and pixels and (space.dtype != np.uint8 or bounds[1] == 1):
                steps["uint8"] = ToUint8()
        # A `size` that spares a picture from shrinking has had its effect.
        self._unused = {} if shrinks else {"size": "a grid of this kind is never shrunk"}
        if shrinks and max(height, width) > self.size:
            steps["resize"] = Resize(min(width, self.size), min(height, self.size))
        return steps | {"stack": Stack(self.frames)}

    def unused_settings(self) -> dict[str, str]:
        """The settings that its latest `steps` did not read, each with the reason."""
        return self._unused
