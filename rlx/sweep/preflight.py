"""Finds a search's mistakes, and its likely cost, before the first trial."""

import dataclasses
import tempfile
import time
from contextlib import closing
from typing import NamedTuple

from optuna.distributions import FloatDistribution

from rlx.config import hydra_app
from rlx.config.groups import built_in_groups
from rlx.config.settings import Settings, parse
from rlx.envs.live import LiveEnv
from rlx.errors import RlxError
from rlx.replay import Ring
from rlx.runs.folder import RunFolder
from rlx.sweep import ranges
from rlx.sweep.plan import Plan
from rlx.training.run import Run

TIMED_SECONDS = 1.5
LOGS_BYTES = 1_000_000
"""About what a run's tables, curve, video and W&B files come to."""


class Cost(NamedTuple):
    """Of one run that is not pruned."""

    seconds: float
    kept_bytes: int
    replay_bytes: int


def preflight(plan: Plan, *, parallel: bool) -> Cost:
    """Builds the run at both ends of every range, and times a moment of its training."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = RunFolder(scratch)
        base = [*plan.fixed, *_first_choices(plan)]
        settings = parse(hydra_app.recompose(base).config)
        _replay_bytes(settings, folder)
        largest = max(_check_range(base, line, folder) for line in plan.ranges)
        agent = settings.agent
        if "warmup" in agent:  # which would only delay the timing
            agent = agent | {"warmup": agent["batch_size"]}
        with closing(Run(dataclasses.replace(settings, agent=agent), folder)) as run:
            weights = sum(tensor.nbytes for tensor in run.agent.network.state_dict().values())
            if not isinstance(run.envs, LiveEnv):
                return Cost(_time_training(run), weights + LOGS_BYTES, largest)
            if parallel:
                raise RlxError("Trials on a live game share one keyboard. Use the basic launcher.")
            run.envs.require_references()
            seconds = (settings.steps or 0) / run.envs.steps_per_second
            return Cost(seconds, weights + LOGS_BYTES, largest)


def _first_choices(plan: Plan) -> list[str]:
    """For each group that is searched. Its default may not even fit the env."""
    lines = {line.partition("=")[0]: line for line in plan.ranges}
    groups = [group for group in built_in_groups() if group in lines]
    return [f"{group}={ranges.probes(ranges.distribution(lines[group]))[0]}" for group in groups]


def _check_range(base: list[str], line: str, folder: RunFolder) -> int:
    key, drawn = line.partition("=")[0], ranges.distribution(line)
    values = ranges.probes(drawn)
    if isinstance(drawn, FloatDistribution):
        values.append(drawn.low + (drawn.high - drawn.low) / 2**0.5)  # surely not a whole number
    largest, others = 0, [fixed for fixed in base if fixed.partition("=")[0] != key]
    for value in values:
        config = hydra_app.recompose([*others, f"{key}={value}"]).config
        try:
            largest = max(largest, _replay_bytes(parse(config), folder))
        except RlxError as error:
            hint = " For whole numbers, write int(interval(a, b))." * ("integer" in str(error))
            raise RlxError(
                f"The range '{line}' has values that cannot work: {error}{hint}"
            ) from None
    return largest


def _replay_bytes(settings: Settings, folder: RunFolder) -> int:
    with closing(Run(settings, folder)) as run:
        capacity = run.replay.ring.capacity
        frames = min(capacity, settings.steps or capacity)
        return frames * Ring.slot_bytes(run.chain.frame_space, run.envs.action_space)


def _time_training(run: Run) -> float:
    """The seconds that the whole budget would take at the pace of its first updates."""
    run.start()
    clock, began, spent = run.clock, time.monotonic(), 0.0
    for turn in run.source.turns:
        cold = not clock.updates
        run.agent.training_step(turn)
        if cold and not clock.finished:  # leaves out compiling and other first-time costs
            began, spent = time.monotonic(), clock.spent
        elif time.monotonic() - began > TIMED_SECONDS and clock.spent > spent:
            break
    return (time.monotonic() - began) / (clock.spent - spent)
