"""Neon's rules, in continuous time, so that a stepped env and a real-time window share them."""

import math
from collections.abc import Iterator
from enum import IntEnum
from itertools import count
from typing import Literal, NamedTuple, get_args

import numpy as np

from rlx.errors import RlxError, suggest

TrackKind = Literal["random", "fixed"]

LANES = 4
START_LANE = 1
FIRST_WALL_SECONDS = 2.0
WALL_GAP_SECONDS = (1.2, 1.6)
REACH_LANES = 2
STEP_SECONDS = 1 / 3
STEP_JITTER_SECONDS = 0.040
MEAN_STEP_SECONDS = STEP_SECONDS + STEP_JITTER_SECONDS / 2
MAX_STEPS = 600
FIXED_TRACK_SEED = 0


class Action(IntEnum):
    LEFT = 0
    RIGHT = 1
    STAY = 2


class Wall(NamedTuple):
    arrival: float  # when it reaches the car, in seconds on the game's clock
    open_lanes: frozenset[int]


class Track:
    """An endless row of walls. It has its own generator, so looking ahead changes nothing."""

    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._walls = [Wall(FIRST_WALL_SECONDS, self._openings_after(frozenset({START_LANE})))]

    def __getitem__(self, index: int) -> Wall:
        while index >= len(self._walls):
            last = self._walls[-1]
            arrival = last.arrival + self._rng.uniform(*WALL_GAP_SECONDS)
            self._walls.append(Wall(arrival, self._openings_after(last.open_lanes)))
        return self._walls[index]

    def between(self, first: int, until: float) -> Iterator[Wall]:
        """The walls from index `first` on that arrive by the time `until`."""
        for index in count(first):
            if self[index].arrival > until:
                return
            yield self[index]

    def _openings_after(self, before: frozenset[int]) -> frozenset[int]:
        openings = self._rng.integers(1, 3)  # drawn once, or the redraws would favour two
        while True:
            lanes = self._rng.permutation(LANES)[:openings].tolist()
            if all(any(abs(old - new) <= REACH_LANES for new in lanes) for old in before):
                return frozenset(lanes)


def check_track(track: str) -> None:
    if track not in get_args(TrackKind):
        raise RlxError(f"Neon has no track '{track}'. {suggest(str(track), get_args(TrackKind))}")


class Neon:
    """One run, from the start line to the crash. `rng` and the steering decide all of it."""

    def __init__(self, track: TrackKind, rng: np.random.Generator) -> None:
        check_track(track)
        self._rng = rng
        self.track = Track(FIXED_TRACK_SEED if track == "fixed" else int(rng.integers(2**63)))
        self.time = rng.uniform(0, STEP_SECONDS)
        self.lane = START_LANE
        self.walls_passed = 0
        self.crashed = False

        # Only the drawing reads these. They live here to keep it a pure function of the game.
        self.start_hue = rng.random()  # in turns of the colour wheel
        self.scenery_offset = rng.uniform(0, 1000)  # seconds; keeps the scenery from telling time
        self.previous_lane = START_LANE
        self.moved_at = -np.inf

    @property
    def next_wall(self) -> Wall:
        return self.track[self.walls_passed]

    def steer(self, action: float) -> None:
        """Change lane at once. The road's edge stops the move."""
        shift = {Action.LEFT: -1, Action.RIGHT: 1, Action.STAY: 0}[Action(int(action))]
        if shift and not self.crashed and 0 <= self.lane + shift < LANES:
            self.previous_lane, self.moved_at = self.lane, self.time
            self.lane += shift

    def advance(self, seconds: float) -> None:
        """Drive on. The clock stops at a crash."""
        until = self.time + seconds
        for wall in self.track.between(self.walls_passed, until):
            self._drive(wall.arrival)
            if not self._fits(wall):
                self.crashed = True
                return
            self.walls_passed += 1
        self._drive(until)

    def step(self, action: float) -> None:
        """One decision of an agent, as loosely timed as it would be on a live game."""
        self.steer(action)
        self.advance(STEP_SECONDS + self._rng.uniform(0, STEP_JITTER_SECONDS))

    def _drive(self, until: float) -> None:
        self.time = until

    def _fits(self, wall: Wall) -> bool:
        return self.lane in wall.open_lanes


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
