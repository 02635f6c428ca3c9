"""What Python programs and the command line both call.

`overrides` are in the command line's syntax, such as `agent.lr=1e-3`, and `settings` are the same
as keywords, such as `steps=5000`. Torch is imported only once those have been checked.
"""

import os
from collections.abc import Sequence
from contextlib import ExitStack, closing, redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from rlx.common.console import say
from rlx.config import build_env, hydra_app, python_call, saved
from rlx.config.job import Job
from rlx.config.settings import parse, require_effect
from rlx.envs.batch import EnvBatch
from rlx.envs.python_env import BatchAsEnv, PythonEnv, Scored, spaces_only
from rlx.errors import RlxError
from rlx.runs.folder import TABLES, RunFolder

if TYPE_CHECKING:
    from lightning.pytorch import Callback
    from lightning.pytorch.loggers import Logger

    from rlx.agents.agent import Agent
    from rlx.agents.policy import Policy

type Folder = str | os.PathLike[str]


@dataclass(frozen=True)
class Run:
    """A finished run. It stands for its folder wherever one is wanted."""

    folder: Path
    result: dict[str, Any]
    """What `result.json` holds."""
    policy: Policy
    """The best that training found."""

    @property
    def score(self) -> float:
        """The policy's mean over unseen episodes."""
        return self.result["score_mean"]

    @cached_property
    def history(self) -> dict[str, dict[str, np.ndarray]]:
        """The tables `episodes`, `training` and `evaluations`, by column. A gap is NaN."""
        tables = {name: RunFolder(self.folder).read_table(name) for name in TABLES}
        return {
            name: {
                column: np.array([row.get(column, np.nan) for row in rows])
                for column in dict.fromkeys(key for row in rows for key in row)
            }
            for name, rows in tables.items()
        }

    def __fspath__(self) -> str:
        return str(self.folder)


def train(
    env: str | PythonEnv,
    agent: str | type[Agent] = "dqn",
    *,
    overrides: Sequence[str] = (),
    callbacks: Sequence[Callback] = (),
    loggers: Sequence[Logger] = (),
    run_dir: Folder | None = None,
    config_dir: Folder | None = None,
    **settings: Any,
) -> Run:
    """Train an agent, score it, and keep it in a new run folder.

    `env` is one of rlx's, a Gymnasium id, a function that makes an env, or a single env object.
    `agent` is a name, or a subclass of one of rlx's agents. `callbacks` and `loggers` are
    Lightning's.
    """
    command = python_call.command(overrides, settings, config_dir, callbacks)
    job, default_dir = python_call.new_job(command, env, agent)
    folder, python_env = RunFolder(run_dir or default_dir), None if isinstance(env, str) else env
    return train_job(job, folder, python_env, callbacks, loggers, given=job.given)


def train_job(
    job: Job,
    folder: RunFolder,
    env: PythonEnv | None = None,
    callbacks: Sequence[Callback] = (),
    loggers: Sequence[Logger] = (),
    *,
    given: Sequence[str] = (),
    quiet: bool = False,
    resume_hint: str = "",
) -> Run:
    """`train`, from a composed config: the one way in for a run, a grid's job and a trial.

    The `given` settings must have an effect. `quiet` sends the progress to `output.log`.
    """
    folder.require_unused()
    parse(job.config)

    from rlx.config.build import make_experiment
    from rlx.config.hardware import own_globals

    with (
        own_globals(),
        closing(make_experiment(job, folder, env)) as experiment,
        ExitStack() as stack,
    ):
        require_effect(given, [experiment.unused_settings])
        experiment.start()
        folder.path.mkdir(parents=True, exist_ok=True)
        stack.enter_context(folder.locked())
        stack.enter_context(experiment.loop.signals)
        with folder.creating(experiment.job.stored, experiment.origin()):
            experiment.loop.logger.start()
            experiment.loop.checkpointer.save()
        if quiet:
            log = stack.enter_context(folder.output.open("w", encoding="utf-8"))
            stack.enter_context(redirect_stdout(log))
        return Run(folder.path, *experiment.run(callbacks, loggers, resume_hint))


def resume(
    run: Folder,
    *,
    env: PythonEnv | None = None,
    overrides: Sequence[str] = (),
    callbacks: Sequence[Callback] = (),
    loggers: Sequence[Logger] = (),
    trust: bool = False,
    config_dir: Folder | None = None,
    **settings: Any,
) -> Run:
    """Continue from the last checkpoint, to the run's budget or to a new one such as `steps=N`.

    `env` is for a run whose env came from Python. `trust` lets the run's config name other code.
    """
    folder, changes = (
        RunFolder(run),
        python_call.command(overrides, settings, config_dir, callbacks),
    )
    job, record = saved.resuming(folder, changes, trust=trust or isinstance(run, Run))
    job = python_call.with_env(job, env)

    from rlx.config.build import make_experiment
    from rlx.config.hardware import own_globals

    with own_globals(), folder.locked(), closing(make_experiment(job, folder, env)) as experiment:
        require_effect(job.given, [experiment.unused_settings])
        loop, clock = experiment.loop, experiment.loop.clock
        lost = loop.checkpointer.restore()
        for unit in {"steps", "episodes"}.intersection(job.given):
            limit, done = getattr(clock.budget, unit), getattr(clock, unit)
            if limit is not None and limit < done:
                raise RlxError(f"{unit}={limit} is the whole budget, and {done} are done.")
        with loop.signals:
            loop.checkpointer.rewind_files()
            folder.upgrade(experiment.job.stored, record)
            result = folder.read_result()
            if clock.finished and result and result["env_steps"] == clock.steps:
                unit = "steps" if clock.steps >= (clock.budget.steps or np.inf) else "episodes"
                total = f"{getattr(clock, unit):,} {unit}"
                say(f"{folder.path} finished after {total}. To go on, add a larger {unit}=N.")
                return Run(folder.path, result, experiment.best_policy())
            say(f"Resuming at step {clock.steps:,}.")
            if lost:
                say(f"This env cannot be replayed. Open episodes that start afresh: {lost}.")
            return Run(folder.path, *experiment.run(callbacks, loggers))


def evaluate(
    run: Folder,
    *,
    env: str | PythonEnv | None = None,
    overrides: Sequence[str] = (),
    trust: bool = False,
    config_dir: Folder | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Score a run's best policy, on its own env or another. Gives the summary and the `scores`.

    They go to a new folder under the run's `eval/` too, with a video.
    """
    if isinstance(env, str):
        overrides, env = [*python_call.choose_env(env), *overrides], None
    folder, changes = RunFolder(run), python_call.command(overrides, settings, config_dir)
    job = saved.playing(folder, changes, trust=trust or isinstance(run, Run))
    config = parse(job.config)

    from rlx.config.build import find_unused, make_evaluator, make_policy
    from rlx.config.hardware import own_globals
    from rlx.report import scores, watch

    with own_globals(config.threads), closing(build_env.make_envs(config, env)) as envs:
        single = bool(envs.single_copy())
        policy = make_policy(config, envs, folder)
        require_effect(job.given, [find_unused(config, envs, policy.chain, policy.agent)])
        say(f"Playing {envs.description}, with the policy of step {policy.env_steps:,}.")
        evaluator = make_evaluator(config, envs, policy.chain, single=single)
        summary, episodes = evaluator.test(policy, config.eval.episodes)
        say(scores.describe(summary))
        summary = {"overrides": changes.overrides, **summary, "scores": episodes.tolist()}
        out = folder.save_evaluation(summary)
        say(f"Scores: {out / 'scores.json'}")
        if config.eval.video_seconds:
            watch.record(policy, envs, out / "video.webm", config.eval.video_seconds)
            say(f"Video: {out / 'video.webm'}")
    return summary


def load_policy(run: Folder, *, trust: bool = False) -> Policy:
    """The best policy of a run folder: call `reset()`, then `policy(raw_observation)` each step.

    A run whose config names code from outside rlx loads only with `trust=True`.
    """
    folder, on_cpu = RunFolder(run), hydra_app.Command(["device=cpu"])
    job = saved.load_job(folder, on_cpu, trust=trust or isinstance(run, Run))

    from rlx.config.build import make_policy
    from rlx.runs import checkpoint

    with checkpoint.load(folder, folder.best) as best:  # with its spaces, no env need be made
        stand_in = best["spaces"] and spaces_only(best["spaces"])
    config = parse(Job(job.template | {"env": {}}).config if stand_in else job.config)
    with closing(build_env.make_envs(config, stand_in)) as envs:
        return make_policy(config, envs, folder)


def make_env(
    name: str, *, overrides: Sequence[str] = (), config_dir: Folder | None = None
) -> gym.Env[Any, Any]:
    """Any of rlx's envs as a plain Gymnasium one, with raw observations and `info["score"]`."""
    job, _ = python_call.new_job(python_call.command(overrides, {}, config_dir), name, None)
    cls, arguments = build_env.env_class(parse(job.config))
    return (BatchAsEnv if issubclass(cls, EnvBatch) else Scored)(cls(**arguments))
