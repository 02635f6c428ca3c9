"""The jobs that a search launches: one trial, or one more run of the winner."""

import shutil
import statistics
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import optuna
from lightning.pytorch import Callback
from optuna.trial import TrialState

from rlx import api
from rlx.common.console import say, score_text
from rlx.common.memory import free_earlier_runs
from rlx.errors import Diverged, Pruned, RlxError
from rlx.runs.folder import RunFolder
from rlx.sweep.plan import Plan
from rlx.sweep.study import SharedStudy


class Pruning(Callback):
    """Reports each evaluation's score, never the reward: a larger scale would always win that."""

    def __init__(self, trial: optuna.Trial, prune: bool) -> None:
        self.trial = trial
        self.prune = prune
        self._reported = 0

    def on_train_epoch_end(self, trainer: Any, *_: Any) -> None:
        loop = trainer.train_dataloader
        if not (loop.signals.requested() or loop.collector.failure):
            self._reported += 1
            self.trial.report(loop.logger.latest_evaluation, self._reported)
            self.trial.set_user_attr("env_steps", loop.clock.steps)
            if self.prune and not loop.clock.finished and self.trial.should_prune():
                raise Pruned


def run_trial(path: Path, plan: Plan, since: int) -> None:
    """The next one, unless those from number `since` on show that none can work."""
    shared = SharedStudy(path, plan)
    if not shared.hopeless(since):
        with shared.claim() as trial:
            if trial is not None:
                _try(shared, trial)


def label(params: Mapping[str, Any]) -> str:
    return " ".join(
        f"{key.removeprefix('reward.weights.')}={value:.3g}"
        if isinstance(value, float)
        else f"{key}={value}"
        for key, value in params.items()
    )


def winner_folder(shared: SharedStudy, number: int, seed: int) -> RunFolder:
    return RunFolder(shared.path / f"winner-{number:03}" / f"seed-{seed}")


def _try(shared: SharedStudy, trial: optuna.Trial) -> None:
    settings, first_seed = shared.plan.settings, shared.plan.seed
    scores: list[float] = []
    try:
        for seed in range(first_seed, first_seed + settings.seeds):
            folder = RunFolder(shared.trial_folder(trial.number) / f"seed-{seed}")
            # The first seed decides on pruning; a trial that survives it runs the others whole.
            callbacks = [] if scores else [Pruning(trial, settings.prune)]
            scores.append(_run(shared, folder, trial.params, seed, callbacks))
    except Pruned:
        shared.study.tell(trial, state=TrialState.PRUNED)
        outcome = f"pruned at step {trial.user_attrs['env_steps']:,}"
    except Exception as error:
        if isinstance(error, OSError):
            raise  # a full disk is no verdict on the parameters, and the trial does not count
        reason = str(error) if isinstance(error, RlxError) else repr(error)
        (shared.trial_folder(trial.number) / "error.txt").write_bytes(
            traceback.format_exc().encode()
        )
        trial.set_user_attr("error", reason)
        trial.set_user_attr("diverged", isinstance(error, Diverged))
        shared.study.tell(trial, state=TrialState.FAIL)
        outcome = f"failed: {reason}"
    else:
        shared.study.tell(trial, statistics.fmean(scores))
        outcome = f"scored {score_text(statistics.fmean(scores))}"
    done = len(shared.trials(TrialState.COMPLETE, TrialState.PRUNED, TrialState.FAIL))
    best = (
        f"; best {score_text(shared.study.best_value)}"
        if shared.trials(TrialState.COMPLETE)
        else ""
    )
    say(f"[{done}/{settings.trials}] Trial {trial.number} {outcome}{best}.")
    say(f"        {label(trial.params)}")


def confirm(path: Path, plan: Plan, number: int, seed: int) -> None:
    """Run the winner again, on a fresh seed."""
    shared = SharedStudy(path, plan)
    folder = winner_folder(shared, number, seed)
    if folder.path.exists():
        shutil.rmtree(folder.path)  # cut off, or it would not have been asked for again
    try:
        outcome = score_text(_run(shared, folder, shared.study.trials[number].params, seed, []))
    except Diverged as error:
        outcome = f"nothing. {error}"
    say(f"On fresh seed {seed}, the winner scored {outcome}")


def _run(
    shared: SharedStudy,
    folder: RunFolder,
    params: Mapping[str, Any],
    seed: int,
    callbacks: Sequence[Callback],
) -> float:
    job = shared.plan.job(params, f"seed={seed}")
    name = f"{folder.path.parent.name} {label(params)} seed={seed}"
    try:
        free_earlier_runs()
        job, hint = job.named(shared.path.name, name), "repeat the search's command"
        return api.train_job(job, folder, callbacks=callbacks, quiet=True, resume_hint=hint).score
    finally:
        folder.last.unlink(missing_ok=True)  # the replay; the best policy stays
