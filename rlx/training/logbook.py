"""Writes a run's three tables, and sends the same rows to W&B."""

import statistics
from collections import deque
from typing import Any

import numpy as np
from lightning.pytorch import Callback

from rlx.agents.agent import Agent
from rlx.clock import Clock
from rlx.runs.folder import RunFolder
from rlx.training.cadence import Cadence
from rlx.training.collector import Episode
from rlx.training.source import Source
from rlx.training.tracker import POSITION, Tracker

TRAINING_ROWS = 200
"""Rows in `training.csv` over the budget. Logging each update would slow a run noticeably."""
MOVING_EPISODES = 25


class Logbook(Callback):
    def __init__(
        self, folder: RunFolder, agent: Agent, source: Source, clock: Clock, tracker: Tracker
    ) -> None:
        self.folder = folder
        self.agent = agent
        self.source = source
        self.clock = clock
        self.tracker = tracker
        self.cadence = Cadence(clock, None, TRAINING_ROWS)
        self.recent: deque[float] = deque(maxlen=MOVING_EPISODES)
        self.latest_evaluation: float | None = None
        training = ["episodes", "updates", "moving_score", *agent.metrics]
        training += [*agent.schedules(clock), *source.metrics()]
        self.tables = {
            "episodes": folder.table("episodes", Episode._fields),
            "training": folder.table("training", [*POSITION, *training]),
            "evaluations": folder.table(
                "evaluations", [*POSITION, "score_mean", "score_std", "episodes"]
            ),
        }

    @property
    def moving_score(self) -> float | None:
        return statistics.fmean(self.recent) if self.recent else None

    def start(self) -> None:
        for table in self.tables.values():
            table.reset([])

    def on_train_batch_end(self, *_: Any) -> None:
        if self.cadence.due():
            self._write_episodes()
            clock = self.clock
            counts = {"episodes": clock.episodes, "updates": clock.updates}
            metrics = self.agent.take_metrics() | self.agent.schedules(clock)
            metrics |= self.source.metrics()
            self._add("training", counts | {"moving_score": self.moving_score} | metrics)
            self.cadence.done()

    def add_evaluation(self, scores: np.ndarray) -> None:
        self.latest_evaluation = mean = float(scores.mean())
        self._add(
            "evaluations",
            {"score_mean": mean, "score_std": float(scores.std()), "episodes": len(scores)},
        )

    def _write_episodes(self) -> None:
        finished = self.source.finished
        self.tables["episodes"].append([episode._asdict() for episode in finished])
        self.recent.extend(episode.score for episode in finished)
        finished.clear()

    def _add(self, table: str, values: dict[str, Any]) -> None:
        position = {"env_steps": self.clock.steps, "train_seconds": round(self.clock.seconds, 3)}
        row = position | {name: value for name, value in values.items() if value is not None}
        self.tracker.log(table, row)
        self.tables[table].append([row])

    def state_dict(self) -> dict[str, Any]:
        self._write_episodes()
        rows = {name: table.sync() for name, table in self.tables.items()}
        return {"rows": rows, "recent": list(self.recent), "last": self.cadence.last}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        earlier = {name: self.folder.read_table(name) for name in self.tables}
        for name, table in self.tables.items():
            table.reset(earlier[name][: state_dict["rows"][name]], earlier[name])
        self.recent.extend(state_dict["recent"])
        self.cadence.last = state_dict["last"]
