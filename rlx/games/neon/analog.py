"""Neon with a steering wheel: the same track and clock, and a car that glides across the road."""

import math

import numpy as np

from rlx.games.neon.rules import LANES, START_LANE, STEP_SECONDS, Neon, TrackKind, Wall

FULL_LOCK_SPEED = 1 / STEP_SECONDS  # lanes a second: no quicker across the road than with keys
CAR_WIDTH = 0.5  # lanes


class AnalogNeon(Neon):
    def __init__(self, track: TrackKind, rng: np.random.Generator) -> None:
        super().__init__(track, rng)
        self.position = float(START_LANE)
        """Of the car's middle, in lanes: 0 is the middle of the leftmost one."""
        self._speed = 0.0

    def steer(self, action: float) -> None:
        """Hold the wheel between -1, full left, and 1, full right."""
        self._speed = FULL_LOCK_SPEED * min(max(action, -1), 1)

    def _drive(self, until: float) -> None:
        position = self.position + self._speed * (until - self.time)
        self.position = min(max(position, 0), LANES - 1)
        super()._drive(until)

    def _fits(self, wall: Wall) -> bool:
        sides = (self.position - CAR_WIDTH / 2, self.position + CAR_WIDTH / 2)
        return all(math.floor(side + 0.5) in wall.open_lanes for side in sides)
