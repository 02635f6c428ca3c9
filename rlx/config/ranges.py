"""Ranges in Hydra's override syntax, as Optuna distributions."""

from collections.abc import Mapping
from typing import Any

from hydra.core.override_parser.types import IntervalSweep, Override, RangeSweep
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from rlx.config import overrides
from rlx.errors import RlxError, suggest


def distribution(line: str) -> BaseDistribution:
    """Of an override such as `agent.lr=tag(log, interval(1e-5, 1e-2))`."""
    override = overrides.parse(line)
    try:
        return _convert(override)
    except ValueError as error:
        raise RlxError(f"'{line}' is not a range that can be searched: {error}") from None


def _convert(override: Override) -> BaseDistribution:
    sweep: Any = override.value()
    if not override.is_sweep_override():
        raise ValueError("write interval(a, b), range(a, b) or choice(a, b, c).")
    if unknown := set(getattr(sweep, "tags", ())) - {"log"}:
        raise ValueError(f"the only tag is log, not {unknown.pop()}.")
    log = "log" in getattr(sweep, "tags", ())
    if isinstance(sweep, IntervalSweep):
        assert sweep.start is not None and sweep.end is not None
        if isinstance(sweep.start, int) and isinstance(sweep.end, int):
            return IntDistribution(sweep.start, sweep.end, log)
        return FloatDistribution(sweep.start, sweep.end, log)
    if isinstance(sweep, RangeSweep) and isinstance(whole := sweep.range(), range):
        if not whole:
            raise ValueError("it is empty.")
        low, high = sorted((whole[0], whole[-1]))
        return IntDistribution(low, high, log, abs(whole.step))
    if overrides.count_values(override) > overrides.MOST_JOBS:
        raise ValueError(f"it has more values than the limit of {overrides.MOST_JOBS:,}.")
    return CategoricalDistribution(list(override.sweep_string_iterator()))


def probes(drawn: BaseDistribution) -> list[Any]:
    """Values that stand for all the others: if these are valid settings, so are the rest."""
    if isinstance(drawn, CategoricalDistribution):
        return list(drawn.choices)
    assert isinstance(drawn, IntDistribution | FloatDistribution)
    return [drawn.low, drawn.high]


def weight_ranges(
    weights: Mapping[str, float], pinned: str | None, factors: tuple[float, float]
) -> dict[str, str]:
    """A range for each reward weight but one, since scaling them all is `reward.scale`'s job.

    A weight keeps its sign. One that is 0 may go either way, as far as the pinned one's size.
    """
    if pinned is not None and pinned not in weights:
        raise RlxError(f"sweep.weights.pinned={pinned} has no weight. {suggest(pinned, weights)}")
    if not weights or factors == (1, 1):
        return {}
    pinned = pinned or max(weights, key=weights.__getitem__)
    reach = abs(weights[pinned]) or 1
    ranges = {}
    for name, weight in weights.items():
        low, high = sorted(weight * factor for factor in factors) if weight else (-reach, reach)
        if name != pinned:
            ranges[f"reward.weights.{name}"] = f"interval({low:.6g}, {high:.6g})"
    return ranges
