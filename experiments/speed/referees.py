"""Referees watch either tool train, and end the training once they have their figure."""

import math
import os
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from stopwatch import Stopwatch

from rlx.training.evaluator import Act, Evaluator


class Decided(Exception):
    """Ends a training run."""


class Referee(ABC):
    def __init__(self) -> None:
        self.watch = Stopwatch()
        self.figures: dict[str, Any] = {}
        self._startup = 0.0
        self.due = math.inf
        """The step at which it must be consulted without delay."""

    def begin(self) -> None:
        """The tool is built, and about to take its first step."""
        launched = os.environ.get("SPEED_LAUNCHED")
        on_wall = launched and not os.environ.get("SPEED_CPU_TIME")
        self._startup = time.time() - float(launched) if on_wall else time.process_time()
        self.watch.start()

    @abstractmethod
    def check(self, steps: int, updates: int, act: Act) -> None:
        """Called after every round of the envs. Raises `Decided`."""

    def result(self) -> dict[str, Any]:
        return self.figures | {"startup_seconds": self._startup + self.watch.compile_seconds}


class Pace(Referee):
    """Steps a second over a stretch of time that begins once `skip` steps are done."""

    def __init__(self, skip: int, seconds: float) -> None:
        super().__init__()
        self.skip = skip
        self.seconds = seconds
        self._first: tuple[int, int, float] | None = None

    def check(self, steps: int, updates: int, act: Act) -> None:
        if steps < self.skip:
            return
        self._first = first = self._first or (steps, updates, self.watch.seconds)
        if (seconds := self.watch.seconds - first[2]) >= self.seconds:
            steps, updates = steps - first[0], updates - first[1]
            self.figures = {"steps_per_second": steps / seconds, "steps": steps, "updates": updates}
            raise Decided


@dataclass(frozen=True)
class Goal:
    score: float
    every: int  # steps between evaluations
    episodes: int
    cap_seconds: float
    hopeless_length: int | None = None
    """Where short episodes are the aim: a mean length that proves a miss, so play can stop."""


class _Hopeless(Exception):
    """Ends an evaluation that can no longer reach the goal."""


class Race(Referee):
    """Time to the first of two evaluations in a row at the goal. None if there is no such pair."""

    def __init__(self, goal: Goal, evaluator: Evaluator) -> None:
        super().__init__()
        self.goal = goal
        self.evaluator = evaluator
        self.curve: list[tuple[int, float, float | None]] = []
        self.figures = {"seconds": None, "steps": None}
        self.due = goal.every

    def check(self, steps: int, updates: int, act: Act) -> None:
        if steps < self.due:
            return
        goal, seconds = self.goal, self.watch.seconds
        self.due = (steps // goal.every + 1) * goal.every
        pending = bool(self.curve) and self._passed(self.curve[-1][2])
        if seconds > goal.cap_seconds and not pending:
            raise Decided
        with self.watch.paused():
            score = self._score(act)
        self.curve.append((steps, seconds, score))
        if pending and self._passed(score):
            self.figures = {"seconds": self.curve[-2][1], "steps": self.curve[-2][0]}
            raise Decided

    def result(self) -> dict[str, Any]:
        steps, seconds, _ = self.curve[-1] if self.curve else (0, 0.0, None)
        scores = [score if score is None else round(score, 1) for _, _, score in self.curve]
        return super().result() | {"last": {"steps": steps, "seconds": seconds}, "scores": scores}

    def _passed(self, score: float | None) -> bool:
        return score is not None and score >= self.goal.score

    def _score(self, act: Act) -> float | None:
        left = (self.goal.hopeless_length or math.inf) * self.goal.episodes

        def counting(observations: np.ndarray) -> np.ndarray:
            nonlocal left
            left -= len(observations)
            if left < 0:
                raise _Hopeless
            return act(observations)

        try:
            played = self.evaluator.evaluate(counting, "validation", self.goal.episodes)
        except _Hopeless:
            return None
        return float(played.scores.mean())
