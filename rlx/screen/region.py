"""Places in a window, as fractions, and on the desktop, in pixels."""

from typing import NamedTuple

import numpy as np

from rlx.common.quantities import Fraction
from rlx.errors import RlxError


class Box(NamedTuple):
    """Desktop pixels. A monitor to the left of the main one, or above it, has negative ones."""

    left: int
    top: int
    width: int
    height: int

    def contains(self, other: Box) -> bool:
        return (
            self.left <= other.left <= self.left + self.width - other.width
            and self.top <= other.top <= self.top + self.height - other.height
        )

    def __str__(self) -> str:
        return f"{self.width}x{self.height} at ({self.left}, {self.top})"


class Region(NamedTuple):
    """Edges as fractions of a window's client area, so that they hold at any size and scale."""

    left: Fraction
    top: Fraction
    right: Fraction
    bottom: Fraction

    def check(self) -> None:
        if not (0 <= self.left < self.right <= 1 and 0 <= self.top < self.bottom <= 1):
            raise RlxError(
                f"region={list(self)} is not a part of the window. Give [left, top, right, bottom] "
                "as fractions from 0 to 1, with left below right and top below bottom."
            )

    def inside(self, area: Box) -> Box:
        """Its pixels in `area`: always at least one."""
        left = min(round(self.left * area.width), area.width - 1)
        top = min(round(self.top * area.height), area.height - 1)
        width = max(round(self.right * area.width) - left, 1)
        height = max(round(self.bottom * area.height) - top, 1)
        return Box(area.left + left, area.top + top, width, height)

    def cut(self, frame: np.ndarray) -> np.ndarray:
        """Its part of a picture of the whole client area."""
        left, top, width, height = self.inside(Box(0, 0, frame.shape[1], frame.shape[0]))
        return frame[top : top + height, left : left + width]

    def grown(self, margin: float) -> Region:
        left, top, right, bottom = self
        low = max(left - margin, 0), max(top - margin, 0)
        return Region(*low, min(right + margin, 1), min(bottom + margin, 1))


WHOLE = Region(0, 0, 1, 1)
