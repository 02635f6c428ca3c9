"""Runs a search from its command line to its report, through whichever launcher Hydra was given."""

import json
import logging
import shlex
import statistics
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import filelock
from hydra.core.plugins import Plugins
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig
from optuna.trial import TrialState
from tqdm import tqdm

from rlx.config import overrides
from rlx.console import format_bytes, say
from rlx.errors import RlxError
from rlx.runs.folder import write_json
from rlx.sweep import plots, ranges, worker
from rlx.sweep.plan import FORMER_DEFAULT, Plan, make_plan
from rlx.sweep.preflight import Cost, preflight
from rlx.sweep.study import SharedStudy
from rlx.sweep.upgrade import began_with_former_default
from rlx.sweep.winner import write_best_config
from rlx.training.workers import relaying_signals

Launch = Callable[[list[dict[str, Any]]], None]


def search(
    context: HydraContext, task: TaskFunction, config: DictConfig, command: list[str]
) -> None:
    if config.hydra.job.config_name != "config":
        raise RlxError("A search does not take --config-name. Give the settings as overrides.")
    plan = make_plan(command)
    ranges.distributions(plan.ranges)
    if began_with_former_default(command, plan, config.hydra.sweep.dir):
        say(f"rlx 0.1.0 began this search, so it goes on with {FORMER_DEFAULT}.")
        plan = make_plan(command := [FORMER_DEFAULT, *command])
    launcher_name = config.hydra.runtime.choices["hydra/launcher"]
    parallel = launcher_name != "basic"
    cost = preflight(plan, parallel=parallel)
    name = f"{config.hydra.runtime.choices.env}-{plan.fingerprint}"
    path = Path(config.hydra.sweep.dir.replace("<search>", name)).expanduser().resolve()
    config.hydra.sweep.dir = str(path)
    shared = SharedStudy(path, plan)
    launcher = Plugins.instance().instantiate_launcher(
        hydra_context=context, task_function=task, config=config
    )

    def launch(jobs: list[dict[str, Any]]) -> None:
        choice = f"sweep={config.hydra.runtime.choices.sweep}"
        common = [choice, overrides.quote(f"hydra.sweep.dir={path}")]
        # As hex, the command passes through Hydra's parser and interpolation untouched.
        packed = (json.dumps(job | {"command": command}).encode().hex() for job in jobs)
        logging.disable(logging.INFO)  # launchers list every job, and these say nothing
        try:
            with relaying_signals(launcher_name == "joblib"):
                results = launcher.launch([[*common, f"+sweep.job='{job}'"] for job in packed], 0)
            for result in results:
                _ = result.return_value  # raises what the job raised
        finally:
            logging.disable(logging.NOTSET)

    remaining, since = shared.remaining(), len(shared.study.trials)
    _announce(shared, remaining, cost, parallel)
    while remaining:  # again if another process died meanwhile
        launch([{"since": since}] * remaining)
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
    say(f"Searching, with {' '.join(plan.fixed)}:", *(f"  {line}" for line in plan.ranges))
    say(f"Study folder: {shared.path}")
    say(f"{remaining} of {settings.trials} trials to do. The same command resumes the search.")
    if remaining:
        runs = remaining * settings.seeds + settings.confirm_seeds
        sooner = "; less with pruning" * (settings.prune and plan.config["eval"]["times"] > 2)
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
    rerun = write_best_config(path, plan, best.params)
    trials = shared.trials(TrialState.COMPLETE, TrialState.PRUNED)
    plots.plot_history(trials, path / "history.png")
    if len(trials) > 1:
        plots.plot_importance(trials, path / "importance.png")
    say(f"Trial {best.number} won with {best.value:.1f}: {worker.label(best.params)}")

    first = int(plan.config["seed"]) + plan.settings.seeds
    seeds = range(first, first + plan.settings.confirm_seeds)
    results = {seed: worker.winner_folder(shared, best.number, seed).result for seed in seeds}
    if missing := [seed for seed, result in results.items() if not result.exists()]:
        launch([{"winner": best.number, "seed": seed} for seed in missing])
    fresh = [json.loads(r.read_bytes())["score_mean"] for r in results.values() if r.exists()]
    summary = {"trial": best.number, "params": best.params, "search_score": best.value}
    write_json(path / "winner.json", summary | {"fresh_scores": fresh, "command": rerun})
    if fresh:
        say(
            f"On {len(fresh)} of {len(seeds)} fresh seeds it scores {statistics.fmean(fresh):.1f} "
            f"({min(fresh):.1f} to {max(fresh):.1f}). Quote this: a search flatters its winner."
        )
    journal = shlex.quote(str(shared.journal))
    say(f"Plots: {path / 'history.png'} and importance.png")
    say(f"To browse (pip install optuna-dashboard): optuna-dashboard {journal}")
    say("The winner keeps a trial's budget; add steps=N for a longer run.")
    say(f"To run the winner: {rerun}")
