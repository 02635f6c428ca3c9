"""Trains rlx under a referee, through the same `train_job` as the command line."""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from lightning.pytorch import Callback
from referees import Decided, Referee

from rlx.api import train_job
from rlx.config.job import Job
from rlx.errors import Pruned
from rlx.runs.folder import RunFolder


class _Reporter(Callback):
    def __init__(self, referee: Referee) -> None:
        self.referee = referee

    def on_train_start(self, trainer: Any, *_: Any) -> None:
        loop = trainer.train_dataloader
        self.clock = loop.clock
        loop.pauses.append(lambda: self.clock.steps >= self.referee.due)
        self.referee.begin()

    def on_train_batch_end(self, _: Any, agent: Any, *__: Any) -> None:
        """`Pruned` ends a run with no closing evaluation and no advice on resuming."""
        try:
            self.referee.check(self.clock.steps, self.clock.updates, agent.act)
        except Decided:
            raise Pruned from None
        if self.clock.finished:
            raise Pruned


def train(job: Job, referee: Referee) -> None:
    with tempfile.TemporaryDirectory() as path, suppress(Pruned):
        train_job(job, RunFolder(Path(path, "run")), callbacks=[_Reporter(referee)], quiet=True)
