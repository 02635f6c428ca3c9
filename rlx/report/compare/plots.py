"""A section's learning curves as SVG. Names stay out of it: the page's legend holds them."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from rlx.report.compare.runs import SavedRun
from rlx.report.compare.sections import Section, Setting, iqm, iqm_interval

MOST_POINTS = 100


class Axis(IntEnum):
    """A column of a run's evaluations."""

    STEPS = 0
    SECONDS = 1


@dataclass(frozen=True)
class Aligned:
    x: np.ndarray
    """(points,): the stretch that every seed covers, so that none joins or leaves midway."""
    scores: np.ndarray
    """(seeds, points)"""
    loose_ends: list[np.ndarray]
    """What single runs did before and after that stretch, each (points, 2)."""


def curve_of(run: SavedRun, axis: Axis) -> np.ndarray:
    """(evaluations, 2): x and score, in order of x."""
    return run.evaluations[np.argsort(run.evaluations[:, axis], kind="stable")][:, [axis, 2]]


def align(seeds: Sequence[Sequence[SavedRun]], axis: Axis) -> Aligned:
    """Interpolates between a run's evaluations, and never beyond them."""
    by_seed = [[curve_of(run, axis) for run in runs if len(run.evaluations)] for runs in seeds]
    curves = [curve for repeats in by_seed for curve in repeats]
    start = max((curve[0, 0] for curve in curves), default=np.inf)
    end = min((curve[-1, 0] for curve in curves), default=-np.inf)
    if start > end:
        return Aligned(np.empty(0), np.empty((0, 0)), curves)

    x = np.unique(np.concatenate([curve[:, 0] for curve in curves]))
    x = x[(start <= x) & (x <= end)]
    if len(x) > MOST_POINTS:
        x = np.linspace(start, end, MOST_POINTS)
    scores = [
        np.mean([np.interp(x, *curve.T) for curve in repeats], axis=0)
        for repeats in by_seed
        if repeats
    ]
    loose_ends = []
    for curve in curves:
        first, last = ([edge, np.interp(edge, *curve.T)] for edge in (start, end))
        loose_ends.append(np.vstack([curve[curve[:, 0] < start], first]))
        loose_ends.append(np.vstack([last, curve[curve[:, 0] > end]]))
    return Aligned(x, np.array(scores), [line for line in loose_ends if len(line) > 1])


COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#333333")
"""One for each of the leading settings. More could not be told apart."""
GREY = "#b4bac2"
_DASHED = (0, (3, 2))
STYLE = {
    "svg.hashsalt": "rlx",  # the same input gives the same file
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a929c",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eceef1",
}


def plot_curves(section: Section, axis: Axis) -> bytes:
    with style.context(["default", STYLE]):
        figure = Figure(figsize=(5.8, 3.7))
        axes = figure.add_axes((0.125, 0.125, 0.85, 0.85))
        _draw_rest(axes, section.settings[len(COLOURS) :], axis)
        for setting, colour in reversed(list(zip(section.settings, COLOURS, strict=False))):
            _draw_leader(axes, setting, axis, colour)
        if section.random_score is not None:
            axes.axhline(section.random_score, color="#555", linestyle=":", linewidth=1)
        axes.autoscale_view()
        axes.set_xlim(left=0)
        axes.set(xlabel="env steps" if axis is Axis.STEPS else "training seconds", ylabel="score")
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
        if axis is Axis.STEPS:
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", dpi=160, metadata={"Date": None})
    return svg.getvalue()


def _draw_leader(axes: Axes, setting: Setting, axis: Axis, colour: str) -> None:
    aligned = align(setting.seeds, axis)
    if len(aligned.x):
        if (band := iqm_interval(aligned.scores, resamples=1000)) is not None:
            axes.fill_between(aligned.x, *band, color=colour, alpha=0.13, linewidth=0)
        middle = np.column_stack([aligned.x, iqm(aligned.scores)])
        _draw(axes, [middle], colour, linewidth=1.9, zorder=3)
    _draw(axes, aligned.loose_ends, colour, linewidth=0.6, alpha=0.6)
    _draw_unfinished(axes, [setting], axis, colour, linewidth=1.1)


def _draw_rest(axes: Axes, settings: Sequence[Setting], axis: Axis) -> None:
    """As pixels, so that hundreds of lines cost the page little."""
    lines = []
    for setting in settings:
        aligned = align(setting.seeds, axis)
        shared = len(aligned.x)
        lines += (
            [np.column_stack([aligned.x, iqm(aligned.scores)])] if shared else aligned.loose_ends
        )
    look: dict[str, Any] = {"linewidth": 0.6, "alpha": 0.6, "rasterized": True, "zorder": 0.9}
    _draw(axes, lines, GREY, **look)
    _draw_unfinished(axes, settings, axis, GREY, **look)


def _draw_unfinished(
    axes: Axes, settings: Sequence[Setting], axis: Axis, colour: str, **look: Any
) -> None:
    curves = [curve_of(run, axis) for setting in settings for run in setting.unfinished]
    _draw(axes, curves, colour, dashed=True, **look)


def _draw(
    axes: Axes, lines: Sequence[np.ndarray], colour: str, dashed: bool = False, **look: Any
) -> None:
    """A line of one point would be invisible, so it becomes a dot."""
    if long := [line for line in lines if len(line) > 1]:
        linestyle = _DASHED if dashed else "solid"
        axes.add_collection(LineCollection(long, color=colour, linestyle=linestyle, **look))
    if dots := [line[0] for line in lines if len(line) == 1]:
        x, y = np.transpose(dots)
        axes.plot(x, y, "o", color=colour, markersize=4, mfc="white" if dashed else colour, **look)
