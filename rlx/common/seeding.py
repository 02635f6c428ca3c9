"""Independent random streams from one seed, so that no part of a run can move another's."""

import random
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, get_args

import numpy as np

Purpose = Literal["training", "validation", "test"]


def stream(seed: int, name: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(name.encode())])


def episode_seeds(rng: np.random.Generator, purpose: Purpose, count: int) -> np.ndarray:
    """Seeds below 2**31. Each purpose has a remainder of its own, so no two ever share a seed."""
    purposes = get_args(Purpose)
    draws = rng.integers(2**31 // len(purposes), size=count)
    return draws * len(purposes) + purposes.index(purpose)


def seed_globals(seed: int) -> None:
    """Python's, NumPy's and, if it has been imported, torch's stream on the CPU."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


@contextmanager
def global_seed(seed: int) -> Iterator[None]:
    """Seeds the global random streams, and afterwards puts them back as they were."""
    torch = sys.modules.get("torch")
    states = random.getstate(), np.random.get_state(), torch and torch.get_rng_state()  # noqa: NPY002
    seed_globals(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
        if torch and states[2] is not None:
            torch.set_rng_state(states[2])
