"""Questions about Gymnasium spaces that several parts ask."""

from collections.abc import Sequence
from typing import Any, Literal, TypeGuard

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Space, Tuple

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


def space_as_data(space: Space[Any]) -> Any:
    """For a checkpoint. Raises TypeError for a kind of space that `space_from_data` cannot make."""
    match space:
        case Box():
            bounds = [
                x.ravel()[:1] if (x == x.flat[0]).all() else x for x in (space.low, space.high)
            ]
            return ["Box", *(np.array(x) for x in bounds), list(space.shape)]
        case Discrete():
            return ["Discrete", int(space.n), int(space.start)]
        case MultiDiscrete():
            return ["MultiDiscrete", np.array(space.nvec), np.array(space.start)]
        case MultiBinary():
            return ["MultiBinary", list(space.shape)]
        case Dict() if all(isinstance(key, str) for key in space):
            return ["Dict", {key: space_as_data(part) for key, part in space.items()}]
        case Tuple():
            return ["Tuple", [space_as_data(part) for part in space]]
    raise TypeError(space)


def space_from_data(data: Any) -> Space[Any]:
    match data:
        case ["Box", low, high, shape]:
            return Box(np.resize(low, shape), np.resize(high, shape), dtype=low.dtype.type)
        case ["Discrete", n, start]:
            return Discrete(n, start=start)
        case ["MultiDiscrete", counts, start]:
            return MultiDiscrete(counts, counts.dtype, start=start)
        case ["MultiBinary", shape]:
            return MultiBinary(shape)
        case ["Dict", parts]:
            return Dict([(key, space_from_data(part)) for key, part in parts.items()])
    return Tuple(map(space_from_data, data[1]))
