"""Finds a search's mistakes, and its likely cost, before the first trial."""

import tempfile
import time
from contextlib import closing
from typing import Any, NamedTuple

from optuna.distributions import FloatDistribution

from rlx.agents.agent import Iteration
from rlx.config import ranges
from rlx.config.build import make_experiment
from rlx.config.experiment import Experiment
from rlx.config.groups import built_in_groups
from rlx.config.settings import require_effect
from rlx.envs.batch import LiveEnv
from rlx.errors import RlxError
from rlx.runs.folder import RunFolder
from rlx.sweep.plan import Plan

TIMED_SECONDS = 1.5
LOGS_BYTES = 1_000_000
"""About what a run's tables, curve, video and W&B files come to."""


class Cost(NamedTuple):
    """Of one run that is not pruned."""

    seconds: float
    kept_bytes: int
    replay_bytes: int


def preflight(plan: Plan, given: list[str], *, parallel: bool) -> Cost:
    """Builds the run at both ends of every range, and times a moment of its training."""
    probes = {name: _probes(line) for name, line in plan.ranges.items()}
    first = {name: values[0] for name, values in probes.items() if name in built_in_groups()}
    with tempfile.TemporaryDirectory() as scratch:
        folder, unused, sizes = RunFolder(scratch), [], []

        def build(params: dict[str, Any]) -> None:
            with closing(make_experiment(plan.job(first | params), folder)) as run:
                capacity = (storage := run.loop.sampler.storage).capacity
                frames = min(capacity, run.settings.steps or capacity)
                sizes.append(frames * storage.step_bytes)
                unused.append(run.unused_settings)

        build({})
        for name, line in plan.ranges.items():
            try:
                for value in probes[name]:
                    build({name: value})
            except RlxError as error:
                hint = " For whole numbers, write int(interval(a, b))." * ("integer" in str(error))
                raise RlxError(
                    f"The range '{line}' has values that cannot work: {error}{hint}"
                ) from None
        require_effect(given, unused)
        job = plan.job(first)
        if "warmup" in (agent := job.config["agent"]):  # which would only delay the timing
            job = job.changed([f"agent.warmup={agent['batch_size']}"])
        with closing(make_experiment(job, folder)) as run:
            weights = sum(tensor.nbytes for tensor in run.loop.agent.network.state_dict().values())
            if not isinstance(envs := run.loop.collector.envs, LiveEnv):
                return Cost(_time_training(run), weights + LOGS_BYTES, max(sizes))
            if parallel:
                raise RlxError("Trials on a live game share one keyboard. Use the basic launcher.")
            envs.require_references()
            seconds = (run.settings.steps or 0) / envs.steps_per_second
            return Cost(seconds, weights + LOGS_BYTES, max(sizes))


def _probes(line: str) -> list[Any]:
    values = ranges.probes(drawn := ranges.distribution(line))
    if isinstance(drawn, FloatDistribution):
        values.append(drawn.low + (drawn.high - drawn.low) / 2**0.5)  # surely not a whole number
    return values


def _time_training(run: Experiment) -> float:
    """The seconds that the whole budget would take at the pace of its first updates."""
    run.start()
    run.loop.logger.due = run.loop.validator.due = lambda: False
    clock, began, spent = run.loop.clock, time.monotonic(), 0.0
    while not clock.finished:
        cold = not clock.updates
        run.loop.agent.training_step(Iteration(clock, run.loop.batches()))
        if cold and not clock.finished:  # leaves out compiling and other first-time costs
            began, spent = time.monotonic(), clock.spent
        elif time.monotonic() - began > TIMED_SECONDS and clock.spent > spent:
            break
    return (time.monotonic() - began) / (clock.spent - spent)
