"""Turns a study's runs into table cells and plots."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from rlx.report.compare.plots import COLOURS, STYLE
from rlx.runs.folder import RunFolder

Curve = tuple[np.ndarray, np.ndarray]


def column(run: RunFolder, table: str, name: str) -> np.ndarray:
    """A gap is NaN, as the loss is before the first update."""
    return np.array([row.get(name, np.nan) for row in run.read_table(table)])


def results(runs: Iterable[RunFolder], key: str) -> list[float]:
    return [run.read_result()[key] for run in runs]


def moving_average(values: np.ndarray, window: int) -> np.ndarray:
    """NaN until a whole window has passed."""
    sums = np.cumsum(np.r_[0, values])
    averages = np.full(len(values), np.nan)
    averages[window - 1 :] = (sums[window:] - sums[:-window]) / window
    return averages


def spread(values: Sequence[float] | np.ndarray) -> str:
    """The seeds' mean, then the least and the most."""
    return _cell(np.mean(values), np.min(values), np.max(values))


def score_cell(compared: Mapping[str, str]) -> str:
    """The same from a row of `rlx compare`."""
    return _cell(*(float(compared[key]) for key in ("mean", "min", "max")))


def _cell(mean: float, least: float, most: float) -> str:
    return f"{mean:,.0f} ({least:,.0f} to {most:,.0f})"


def evaluations(runs: Iterable[RunFolder]) -> list[Curve]:
    return [
        (column(run, "evaluations", "env_steps"), column(run, "evaluations", "score_mean"))
        for run in runs
    ]


@contextmanager
def figure(path: Path, rows: int, columns: int) -> Iterator[list[Axes]]:
    with style.context(["default", STYLE]):
        drawing = Figure(figsize=(4.8 * columns, 3.7 * rows), layout="constrained")
        yield list(drawing.subplots(rows, columns, squeeze=False).flat)
        drawing.savefig(path, dpi=100)


def plot(axes: Axes, settings: Mapping[str, list[Curve]], **labels: str) -> None:
    """Each setting's mean over the stretch that all its seeds cover, and a thin line a seed."""
    for (label, curves), colour in zip(settings.items(), COLOURS, strict=False):
        if not all(len(x) for x, _ in curves):  # a small trial may end before an episode does
            continue
        x = min((x for x, _ in curves), key=np.max)
        mean = np.mean([np.interp(x, *curve) for curve in curves], axis=0)
        axes.plot(x, mean, color=colour, linewidth=1.8, label=label, zorder=3)
        for curve in curves:
            axes.plot(*curve, color=colour, linewidth=0.5, alpha=0.45)
    axes.set(**labels)
    if "steps" in axes.get_xlabel():
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.legend(fontsize=8, frameon=False, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.2))
