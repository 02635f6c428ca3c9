"""Converts what a Gymnasium env returns to plain numbers and arrays, or says what is wrong with it.

Gymnasium's passive checker looks at one step only, and warns of much that does no harm.
"""

import math
import reprlib
import traceback
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Space, Text, Tuple

from rlx.envs.lazy_picture import LazyPicture
from rlx.errors import RlxError

SCALARS = float, int, np.number, np.bool_


def old_api(symptom: str) -> RlxError:
    return RlxError(
        f"This env uses the old Gym API: {symptom}. Derive it from gymnasium.Env, return "
        "(observation, info) from reset(seed=None, options=None), and return "
        "(observation, reward, terminated, truncated, info) from step."
    )


def raised_by_user(error: BaseException) -> bool:
    """Whether its traceback passes through any code but rlx's and Gymnasium's."""
    frames = traceback.walk_tb(error.__traceback__)
    packages = {frame.f_globals.get("__name__", "").partition(".")[0] for frame, _ in frames}
    return not packages <= {"rlx", "gymnasium"}


def as_number(value: Any, name: str) -> float:
    """A finite float from a number, or from an array, list or tensor that holds one."""
    if isinstance(value, SCALARS):
        number = float(value)
    else:
        array = _numeric(value)
        number = float(array.item()) if array is not None and array.size == 1 else math.nan
    if not math.isfinite(number):
        raise RlxError(
            f"The env's step gave {name}={reprlib.repr(value)}. "
            "It must be one number, and not NaN or infinite."
        )
    return number


def as_observation(space: Space[Any], value: Any, first: bool, name: str = "observation") -> Any:
    """The value in the form that its space declares.

    An integer Box's bounds take a pass over the array, so they are checked only if `first`.
    A float Box's never are: many working envs overstep them.
    """
    if type(value) is LazyPicture:
        return value
    if isinstance(space, Box | Discrete | MultiBinary | MultiDiscrete):
        return _as_array(space, value, first, name)
    if isinstance(space, Dict):
        if not (isinstance(value, Mapping) and value.keys() >= space.keys()):
            raise _misfit(name, f"is {reprlib.repr(value)}", f"a dict of {list(space.keys())}")
        return {k: as_observation(s, value[k], first, f"{name}[{k!r}]") for k, s in space.items()}
    if isinstance(space, Tuple):
        if not (hasattr(value, "__len__") and len(value) == len(space)):
            raise _misfit(name, f"is {reprlib.repr(value)}", f"a tuple of {len(space)}")
        return tuple(
            as_observation(s, value[i], first, f"{name}[{i}]") for i, s in enumerate(space)
        )
    if isinstance(space, Text) and value not in space:
        remedy = "Make them agree, or drop the text with gymnasium.wrappers.FilterObservation."
        raise _misfit(name, f"is {reprlib.repr(value)}", space, remedy)
    return value


def _as_array(space: Any, value: Any, first: bool, name: str) -> Any:
    if type(value) is int and isinstance(space, Discrete) and 0 <= value - space.start < space.n:
        return value
    if (array := _numeric(value)) is None:
        raise _misfit(name, f"is {reprlib.repr(value)}", "numbers")
    if array.shape != space.shape:
        if array.squeeze().shape != tuple(side for side in space.shape if side != 1):
            raise _misfit(name, f"has shape {list(array.shape)}", list(space.shape))
        array = array.reshape(space.shape)
    if space.dtype.kind == "f":
        return array
    with np.errstate(invalid="ignore"):
        cast = array.astype(space.dtype, copy=False)
    exact = cast is array or (cast == array).all()
    if not exact or ((first or not isinstance(space, Box)) and cast not in space):
        found = f"is {array}" if array.size == 1 else f"runs from {array.min()} to {array.max()}"
        promised = space if len(str(space)) < 100 else f"{space.dtype} within other bounds"
        raise _misfit(name, f"{found} as {array.dtype}", promised)
    return int(cast) if isinstance(space, Discrete) else cast


def _numeric(value: Any) -> np.ndarray | None:
    with suppress(ValueError):  # a ragged list
        array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
        if array.dtype.kind == "O":  # a mixed pandas row, or a Decimal
            with suppress(TypeError):
                array = np.reshape([float(item) for item in array.flat], array.shape)
        if array.dtype.kind in "biuf":
            return array
    return None


def _misfit(name: str, found: str, promised: Any, remedy: str = "Make them agree.") -> RlxError:
    return RlxError(
        f"The env's {name} {found}, but its observation_space promises {promised}. {remedy}"
    )
