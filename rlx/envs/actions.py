"""Maps any discrete action space to numbers from 0, and a bounded Box to a vector from -1 to 1."""

import copy
import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Space, Tuple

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
