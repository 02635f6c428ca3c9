"""Writes a run's three tables, passes their rows on to Lightning, and shows the progress."""

import math
import statistics
import sys
import time
from collections import deque
from typing import Any

import numpy as np
import torch
from lightning.pytorch import Callback, Trainer
from tqdm import tqdm

from rlx.agents.agent import Agent
from rlx.common.clock import Cadence, Clock
from rlx.common.console import say, score_text
from rlx.runs.folder import RunFolder
from rlx.runs.table import Row
from rlx.training.collector import Collector, Episode

TRAINING_ROWS = 200
"""Rows of the training table over the budget. Logging each update would slow a run noticeably."""
MOVING_EPISODES = 25
POSITION = ("env_steps", "train_seconds")
PREFIXES = {"training": "train", "evaluations": "eval"}


def as_metrics(table: str, row: Row) -> dict[str, float]:
    """Under the names that loggers and callbacks see, such as `eval/score_mean`."""
    known = {name: value for name, value in row.items() if not math.isnan(value)}
    return {k if k in POSITION else f"{PREFIXES[table]}/{k}": x for k, x in known.items()}


class Logger(Callback):
    trainer: Trainer

    def __init__(self, folder: RunFolder, clock: Clock) -> None:
        self.folder = folder
        self.clock = clock
        self.cadence = Cadence(clock, None, TRAINING_ROWS)
        self.due = self.cadence.due
        self.recent: deque[float] = deque(maxlen=MOVING_EPISODES)
        self.latest_evaluation: float | None = None
        columns = {
            "episodes": Episode._fields,
            "training": (*POSITION, "episodes", "updates", "moving_score", "loss"),
            "evaluations": (*POSITION, "score_mean", "score_std", "episodes"),
        }
        self.tables = {name: folder.table(name, names) for name, names in columns.items()}

    @property
    def moving_score(self) -> float | None:
        return statistics.fmean(self.recent) if self.recent else None

    def start(self) -> None:
        for table in self.tables.values():
            table.reset([])

    def log_episodes(self, collector: Collector) -> None:
        self.tables["episodes"].append([episode._asdict() for episode in collector.finished])
        self.recent.extend(episode.score for episode in collector.finished)
        collector.finished.clear()

    def log_training(self, agent: Agent, collector: Collector) -> None:
        self.log_episodes(collector)
        clock = self.clock
        metrics = agent.take_metrics() | agent.schedules(clock) | collector.metrics()
        counts = {"episodes": clock.episodes, "updates": clock.updates}
        self._add("training", metrics | counts | {"moving_score": self.moving_score})
        self.cadence.done()

    def log_evaluation(self, scores: np.ndarray) -> None:
        self.latest_evaluation = mean = float(scores.mean())
        row = {"score_mean": mean, "score_std": float(scores.std()), "episodes": len(scores)}
        self._add("evaluations", row)

    def _add(self, table: str, values: dict[str, Any]) -> None:
        row = {name: value for name, value in values.items() if value is not None}
        row |= {"env_steps": self.clock.steps, "train_seconds": round(self.clock.seconds, 3)}
        self.tables[table].append([row])
        metrics = as_metrics(table, row)
        self.trainer.callback_metrics.update({k: torch.tensor(x) for k, x in metrics.items()})
        for logger in self.trainer.loggers:
            logger.log_metrics(metrics, self.clock.steps)

    def on_train_start(self, trainer: Trainer, *_: Any) -> None:
        self.trainer = trainer
        # A stop may come before any evaluation, and callbacks that monitor this insist on it.
        trainer.callback_metrics["eval/score_mean"] = torch.tensor(-math.inf)

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        """Keeps `trainer.global_step` at the number of updates, which Lightning does not see."""
        progress = trainer.fit_loop.epoch_loop.manual_optimization.optim_step_progress
        progress.total.completed = self.clock.updates

    def position(self) -> dict[str, Any]:
        """How far the tables have got, for a checkpoint."""
        rows = {name: table.sync() for name, table in self.tables.items()}
        return {"rows": rows, "recent": list(self.recent), "last": self.cadence.last}

    def rewind(self, position: dict[str, Any]) -> None:
        """Drop the rows after it. The resumed run is about to write them again."""
        earlier = {name: self.folder.read_table(name) for name in self.tables}
        for name, table in self.tables.items():
            table.reset(earlier[name][: position["rows"][name]], earlier[name])
        self.recent.extend(position["recent"])
        self.cadence.last = position["last"]


TERMINAL_SECONDS = 0.25
LOG_SECONDS = 10.0


class Progress(Callback):
    """A bar that is redrawn in place on a terminal, or a line now and then in a log file."""

    def __init__(self, logger: Logger) -> None:
        self.clock = logger.clock
        self.logger = logger
        self._bar: tqdm[Any] | None = None

    def on_train_start(self, *_: Any) -> None:
        self._count_from_here()
        self._cold = True
        if sys.stdout.isatty():
            layout = "{percentage:3.0f}%|{bar}| {desc}"
            self._bar = tqdm(total=1, bar_format=layout, file=sys.stdout, dynamic_ncols=True)
        self._period = LOG_SECONDS if self._bar is None else TERMINAL_SECONDS
        self._due = time.monotonic() + min(self._period, 1)

    def on_train_batch_end(self, *_: Any) -> None:
        if self.clock.finished:
            return
        if self._cold and self.clock.updates:  # compiling says nothing of the pace to come
            self._cold = False
            self._count_from_here()
        elif time.monotonic() >= self._due:
            self._show()

    def _count_from_here(self) -> None:
        clock = self.clock
        self._first = (time.monotonic(), clock.spent, clock.steps, clock.seconds)

    def on_train_end(self, *_: Any) -> None:
        self._show()
        self.on_exception()

    def on_exception(self, *_: Any) -> None:
        if self._bar is not None:
            self._bar.close()

    def _show(self) -> None:
        clock, logger, now = self.clock, self.logger, time.monotonic()
        self._due = now + self._period
        began, spent, steps, seconds = self._first
        rate = (clock.steps - steps) / max(clock.seconds - seconds, 1e-9)
        parts = [f"{clock.steps:,} steps", f"{rate:,.0f} steps/s"]
        for name, score in (("score", logger.moving_score), ("eval", logger.latest_evaluation)):
            if score is not None:
                parts.append(f"{name} {score_text(score)}")
        if clock.spent > spent and not self._cold:
            left = (now - began) * (1 - clock.spent) / (clock.spent - spent)
            parts.append(f"{tqdm.format_interval(left)} left")
        if self._bar is None:
            say("  ".join([f"{clock.spent:4.0%}", *parts]))
        else:
            self._bar.n = clock.spent
            self._bar.set_description_str("  ".join(parts))
