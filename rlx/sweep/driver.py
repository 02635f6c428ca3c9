"""Runs a search from its command line to its report, through whichever launcher Hydra was given."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from statistics import fmean

import filelock
from optuna.trial import TrialState
from tqdm import tqdm

from rlx.common.console import format_bytes, say, score_text
from rlx.config.sweeper import Launcher
from rlx.errors import RlxError
from rlx.runs.folder import RunFolder, write_json
from rlx.sweep import plots, record, worker
from rlx.sweep.plan import Plan
from rlx.sweep.preflight import Cost, preflight
from rlx.sweep.study import SharedStudy
from rlx.training.signals import in_worker, relaying_signals

type Launch = Callable[[list[Callable[[], None]]], None]


def search(plan: Plan, given: list[str], launcher: Launcher) -> None:
    """`given` are the settings on the command line, each of which must matter to some trial."""
    path, plan = record.find(plan, launcher.sweep_dir)
    parallel, in_workers = launcher.name != "basic", launcher.name == "joblib"
    cost = preflight(plan, [] if (path / record.NAME).exists() else given, parallel=parallel)
    record.store(path, plan)
    shared = SharedStudy(path, plan)

    def launch(jobs: list[Callable[[], None]]) -> None:
        with relaying_signals(in_workers):
            launcher(path, [partial(in_worker, job) for job in jobs] if in_workers else jobs)

    remaining, since = shared.remaining(), len(shared.study.trials)
    _announce(shared, remaining, cost, parallel)
    while remaining:  # again if another process died meanwhile
        launch([partial(worker.run_trial, path, plan, since)] * remaining)
        if failures := shared.hopeless(since):
            shared.annul(failures)
            raise RlxError(
                f"{len(failures)} trials in a row failed, so the search has stopped: "
                f"{failures[0].user_attrs['error']} Once that is mended, repeat the command."
            )
        remaining = shared.remaining()
    if shared.trials(TrialState.RUNNING):
        say("Other processes have trials to finish; the last to end reports the winner.")
        return
    with suppress(filelock.Timeout), filelock.FileLock(path / ".report.lock", blocking=False):
        _conclude(shared, launch)


def _announce(shared: SharedStudy, remaining: int, cost: Cost, parallel: bool) -> None:
    plan: Plan = shared.plan
    settings = plan.settings
    say(f"Searching, with {' '.join(plan.fixed)}:", *(f"  {line}" for line in plan.ranges.values()))
    say(f"Study folder: {shared.path}")
    say(f"{remaining} of {settings.trials} trials to do. The same command resumes the search.")
    if remaining:
        runs = remaining * settings.seeds + settings.confirm_seeds
        sooner = "; less with pruning" * (settings.prune and plan.base.config["eval"]["times"] > 2)
        sooner += ", and divided among the workers" if parallel else ""
        say(
            f"Time: about {tqdm.format_interval(runs * cost.seconds)} of training "
            f"for {runs} whole runs, plus evaluation{sooner}.\n"
            f"Disk: about {format_bytes(runs * cost.kept_bytes)}, "
            f"and up to {format_bytes(2 * cost.replay_bytes)} for each trial while it runs."
        )


def _conclude(shared: SharedStudy, launch: Launch) -> None:
    plan, path = shared.plan, shared.path
    if not shared.trials(TrialState.COMPLETE):
        reason = shared.trials(TrialState.FAIL)[-1].user_attrs["error"]
        raise RlxError(f"No trial finished. The last one said: {reason}")
    best = shared.study.best_trial
    score = score_text(shared.study.best_value)
    rerun = record.write_best_config(path, plan.job(best.params))
    trials = shared.trials(TrialState.COMPLETE, TrialState.PRUNED)
    plots.plot_history(trials, path / "history.png")
    if len(trials) > 1:
        plots.plot_importance(trials, path / "importance.png")
    say(f"Trial {best.number} won with {score}: {worker.label(best.params)}")

    first = plan.seed + plan.settings.seeds
    seeds = range(first, first + plan.settings.confirm_seeds)
    folders = {seed: worker.winner_folder(shared, best.number, seed) for seed in seeds}
    if missing := [seed for seed, folder in folders.items() if not folder.result.exists()]:
        launch([partial(worker.confirm, path, plan, best.number, s) for s in missing])
    results = [result for folder in folders.values() if (result := folder.read_result())]
    fresh = [result["score_mean"] for result in results]
    if fresh:
        mean, low, high = (score_text(f(fresh), min(fresh), max(fresh)) for f in (fmean, min, max))
        say(
            f"On {len(fresh)} of {len(seeds)} fresh seeds it scores {mean} ({low} to {high}). "
            "Quote this: a search flatters its winner."
        )
    own = map(RunFolder, shared.trial_folder(best.number).glob("seed-*"))
    results = results or [result for folder in own if (result := folder.read_result())]
    summary = {"trial": best.number, "params": best.params, "search_score": best.value}
    if results:
        chance = summary["random_score"] = fmean(r["random_score"] for r in results)
        if fmean(result["score_mean"] for result in results) <= chance:
            say(
                f"The winner is no better than random play, which scores {score_text(chance)}. "
                "Do not use its settings: search again with more steps or other ranges."
            )
    write_json(path / "winner.json", summary | {"fresh_scores": fresh, "command": rerun})
    journal = shlex.quote(str(shared.journal))
    say(f"Plots: {path / 'history.png'} and importance.png")
    say(f"To browse (pip install optuna-dashboard): optuna-dashboard {journal}")
    say("The winner keeps a trial's budget; add steps=N for a longer run.")
    say(f"To run the winner: {rerun}")
