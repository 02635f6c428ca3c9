"""A picture that is drawn when it is read, and only as far as it is read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class LazyPicture:
    """`picture[rows, columns]` draws that part, and `np.asarray(picture)` the whole."""

    shape: tuple[int, ...]
    draw: Callable[[slice, slice], np.ndarray]

    def __getitem__(self, part: tuple[slice, slice]) -> np.ndarray:
        return self.draw(*part)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:, :], dtype)


def drawn(observation: Any) -> Any:
    """A lazy picture as an array, and any other observation unchanged."""
    return np.asarray(observation) if isinstance(observation, LazyPicture) else observation
