"""Questions about Gymnasium spaces that several parts ask."""

from collections.abc import Sequence
from typing import Any, Literal, TypeGuard

import numpy as np
from gymnasium.spaces import Box, Discrete, Space

MAX_CHANNELS = 4

ActionKind = Literal["discrete", "continuous"]


def action_kind(space: Space[Any]) -> ActionKind | None:
    """Discrete actions are numbered from 0. Continuous ones are a vector, each from -1 to 1."""
    if isinstance(space, Discrete):
        return "discrete"
    return "continuous" if space.shape and space == Box(-1, 1, space.shape[:1]) else None


def is_picture(space: Space[Any]) -> TypeGuard[Box]:
    """Whether it holds uint8 [height, width] or [height, width, channels]."""
    if not isinstance(space, Box) or space.dtype != np.uint8:
        return False
    return len(space.shape) == 2 or (len(space.shape) == 3 and space.shape[2] <= MAX_CHANNELS)


def describe(space: Space[Any]) -> str:
    """A space in a few characters; a Box's own text lists all its bounds."""
    if isinstance(space, Box):
        return f"{space.dtype} {list(space.shape)}"
    return f"a {type(space).__name__} space"


def is_mirror(images: Sequence[int], actions: int) -> bool:
    """Whether it gives each discrete action an image, whose own image is that action."""
    numbers = list(range(actions))
    return sorted(images) == numbers and [images[image] for image in images] == numbers
