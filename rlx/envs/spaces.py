"""Questions about Gymnasium spaces, and how any env's actions are shown to an agent."""

import copy
import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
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


MAX_COMBINATIONS = 1024


def translate(space: Space[Any], unit_range: bool) -> tuple[Space[Any], Callable[[Any], Any]]:
    """The space that agents see, and what turns one of its actions into the env's own."""
    if choices := _list_choices(space):
        # A copy, since some envs edit their action in place.
        return Discrete(len(choices)), lambda action: copy.deepcopy(choices[action])
    if unit_range and isinstance(space, Box) and space.low.dtype.kind == "f" and space.is_bounded():
        return Box(-1, 1, (space.low.size,)), partial(_stretch, space)
    return space, lambda action: action


def _stretch(space: Box, action: Any) -> np.ndarray:
    share = (np.reshape(action, space.shape).astype(np.float64) + 1) / 2
    native = np.asarray((1 - share) * space.low + share * space.high, space.dtype)
    return native.clip(space.low, space.high, out=native)


def _list_choices(space: Space[Any]) -> Sequence[Any]:
    """Every action of a discrete space; nothing for any other."""
    if isinstance(space, Discrete):
        return range(space.start, space.start + space.n)
    if isinstance(space, MultiBinary):
        space = MultiDiscrete(np.full(space.shape, 2), np.int8)
    if isinstance(space, MultiDiscrete):
        offsets = _combine([range(count) for count in space.nvec.ravel()])
        return [space.start + np.array(one, space.dtype).reshape(space.shape) for one in offsets]
    if isinstance(space, Tuple):
        return _combine([_list_choices(part) for part in space.spaces])
    if isinstance(space, Dict):
        combinations = _combine([_list_choices(part) for part in space.values()])
        return [dict(zip(space.keys(), one, strict=True)) for one in combinations]
    return ()


def _combine(parts: list[Sequence[Any]]) -> list[tuple[Any, ...]]:
    """Every way to take one choice from each part; nothing if there are too many."""
    return list(itertools.product(*parts)) if math.prod(map(len, parts)) <= MAX_COMBINATIONS else []
