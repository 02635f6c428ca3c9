"""A study in a folder, which any number of processes on any number of machines may share."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

import filelock
import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import FrozenTrial, TrialState

from rlx.common.seeding import stream
from rlx.config import ranges
from rlx.sweep.plan import Plan

RANDOM_TRIALS = 8
"""Drawn at random, before TPE has enough to go on."""
UNPRUNED_TRIALS = 3
SURVIVING_PERCENT = 25
"""A trial goes on while its best evaluation is among this share of the finished trials' ones."""
HOPELESS_FAILURES = 3
"""Failures in a row that stop a search, or twice as many once some trial has worked."""


class SharedStudy:
    def __init__(self, path: Path, plan: Plan) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self.path = path
        self.plan = plan
        self.journal = path / "study.log"
        # The system releases these locks when their holder is killed; Optuna's own would stay.
        self._claims = filelock.FileLock(path / ".claims.lock")
        journal_lock: Any = filelock.FileLock(path / ".journal.lock")
        with self._claims:
            with journal_lock, self.journal.open("a+b") as file:
                file.seek(0)
                file.truncate(file.read().rfind(b"\n") + 1)  # a full disk may have left half a line
            self._storage = JournalStorage(JournalFileBackend(str(self.journal), journal_lock))
            self.study = optuna.create_study(
                storage=self._storage,
                study_name="rlx",
                direction="maximize",
                pruner=optuna.pruners.PercentilePruner(SURVIVING_PERCENT, UNPRUNED_TRIALS, 2),
                load_if_exists=True,
            )

    def trial_folder(self, number: int) -> Path:
        return self.path / f"trial-{number:03}"

    def trials(self, *states: TrialState) -> list[FrozenTrial]:
        """Those that count toward the budget: a trial that was cut off says nothing."""
        trials = self.study.get_trials(deepcopy=False, states=states or None)
        annulled = self.study.user_attrs.get("annulled", [])
        return [
            t for t in trials if not t.user_attrs.get("interrupted") and t.number not in annulled
        ]

    def remaining(self) -> int:
        """How many trials are still to be started. Marks those whose process has died."""
        with self._claims:
            for trial in self.study.get_trials(deepcopy=False, states=[TrialState.RUNNING]):
                with suppress(filelock.Timeout), self._life(trial.number).acquire(blocking=False):
                    self._abandon(trial)
            return max(0, self.plan.settings.trials - len(self.trials()))

    def hopeless(self, since: int) -> list[FrozenTrial]:
        """The latest trials from number `since` on, if they show that none can work just now."""
        ended = [t for t in self.trials() if t.number >= since and t.state.is_finished()]
        # Diverging is the parameters' doing, so it never counts.
        streak = list(takewhile(lambda t: t.user_attrs.get("diverged") is False, reversed(ended)))
        worked = self.trials(TrialState.COMPLETE, TrialState.PRUNED)
        return streak if len(streak) >= HOPELESS_FAILURES * (2 if worked else 1) else []

    def annul(self, trials: list[FrozenTrial]) -> None:
        """Give these trials' places in the budget back."""
        with self._claims:
            numbers = self.study.user_attrs.get("annulled", [])
            self.study.set_user_attr("annulled", [*numbers, *(trial.number for trial in trials)])

    @contextmanager
    def claim(self) -> Iterator[optuna.Trial | None]:
        """The next trial, if one is left. It counts as alive for as long as the block runs."""
        with self._claims:
            trial = self._ask() if self.remaining() else None
            life = None if trial is None else self._life(trial.number).acquire()
        if trial is None or life is None:
            yield None
            return
        with life:
            try:
                yield trial
            except BaseException:
                self._abandon(self.study.trials[trial.number])
                raise

    def _ask(self) -> optuna.Trial:
        # Seeded by the count so far, or every process would draw the same "random" trial.
        rng = stream(self.plan.seed, f"trial {len(self.study.get_trials(False))}")
        self.study.sampler = optuna.samplers.TPESampler(
            n_startup_trials=RANDOM_TRIALS, seed=int(rng.integers(2**32))
        )
        return self.study.ask(
            {name: ranges.distribution(line) for name, line in self.plan.ranges.items()}
        )

    def _life(self, number: int) -> filelock.FileLock:
        self.trial_folder(number).mkdir(exist_ok=True)
        return filelock.FileLock(self.trial_folder(number) / ".lock")

    def _abandon(self, trial: FrozenTrial) -> None:
        with suppress(optuna.exceptions.UpdateFinishedTrialError):  # it ended just now
            study = self._storage.get_study_id_from_name(self.study.study_name)
            key = self._storage.get_trial_id_from_study_id_trial_number(study, trial.number)
            self._storage.set_trial_user_attr(key, "interrupted", True)
            self.study.tell(trial.number, state=TrialState.FAIL)
        for checkpoint in self.trial_folder(trial.number).glob("*/checkpoints/last.pt*"):
            checkpoint.unlink()
