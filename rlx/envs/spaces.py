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
    return has_picture_shape(space) and space.dtype == np.uint8


def has_picture_shape(space: Space[Any]) -> bool:
    if not isinstance(space, Box):
        return False
    return len(space.shape) == 2 or (len(space.shape) == 3 and space.shape[2] <= MAX_CHANNELS)


def has_fixed_size(space: Space[Any]) -> bool:
    """Whether Gymnasium can flatten it into an array."""
    try:
        return space.is_np_flattenable
    except NotImplementedError:  # a space of the env's own
        return False


def describe(space: Space[Any]) -> str:
    """A space in a few characters; a Box's own text lists all its bounds."""
    if isinstance(space, Box):
        return f"{space.dtype} {list(space.shape)}"
    return f"a {type(space).__name__} space"


def is_mirror(images: Sequence[int], actions: int) -> bool:
    """Whether `images` maps the discrete actions onto themselves, and twice over undoes itself."""
    numbers = list(range(actions))
    return sorted(images) == numbers and [images[image] for image in images] == numbers
