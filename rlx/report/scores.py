"""Sums up the scores of an evaluation, and plots those of a run."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from scipy import stats

from rlx.common.atomic import replacing
from rlx.common.console import score_text
from rlx.runs.folder import RunFolder


class Evaluation(NamedTuple):
    scores: np.ndarray  # [episodes]
    digests: np.ndarray  # [episodes]: of all that the policy saw in each
    cut: int  # how many were still going at `max_steps`
    max_steps: int


def summarise(test: Evaluation, chance: Evaluation) -> dict[str, Any]:
    """Episodes that looked and scored alike are copies: one observation, however many there are."""
    _, first, copies = np.unique(
        [test.digests, test.scores], axis=1, return_index=True, return_counts=True
    )
    return {
        "score_mean": float(test.scores.mean()),
        "score_std": float(test.scores.std()),
        "score_interval": interval(test.scores[first], copies),
        "eval_episodes": len(test.scores),
        "distinct_episodes": len(first),
        "cut_episodes": test.cut,
        "max_steps": test.max_steps,
        "random_score": float(chance.scores.mean()),
    }


def interval(scores: np.ndarray, weights: np.ndarray) -> list[float] | None:
    """The 95% bootstrap interval of the mean. Scores pile up at a cap: they are not normal."""
    if len(scores) < 2:
        return None

    def mean(scores: np.ndarray, weights: np.ndarray, axis: int) -> np.ndarray:
        return np.average(scores, axis, weights)

    result = stats.bootstrap(
        (scores, weights), mean, paired=True, method="percentile", batch=100, rng=0
    )
    return [float(bound) for bound in result.confidence_interval]


def describe(summary: dict[str, Any]) -> str:
    episodes, bounds = summary["eval_episodes"], summary["score_interval"] or ()
    mean, *ends = (score_text(score, *bounds) for score in (summary["score_mean"], *bounds))
    text = f"Score {mean}" + (f" (95% interval {ends[0]} to {ends[1]})" if ends else "")
    text += f" over {episodes} unseen episode{'s' * (episodes > 1)}"
    if summary["distinct_episodes"] < episodes:
        text += f", {summary['distinct_episodes']} of them distinct"
    text += f". A random policy scores {score_text(summary['random_score'])}."
    if summary["cut_episodes"]:
        text += (
            f"\n{summary['cut_episodes']} of the episodes had not ended, and were cut at "
            f"{summary['max_steps']:,} steps. eval.max_steps sets that."
        )
    return text


def plot_curve(folder: RunFolder, title: str, random_score: float) -> None:
    training, evaluations = folder.read_table("training"), folder.read_table("evaluations")

    def series(rows: list[dict[str, float]], name: str) -> tuple[list[float], list[float]]:
        return [row["env_steps"] for row in rows], [row.get(name, float("nan")) for row in rows]

    figure = Figure(figsize=(8, 5.5), layout="constrained")
    score, loss = figure.subplots(2, 1, sharex=True, height_ratios=[3, 1])
    score.plot(*series(training, "moving_score"), label="while exploring (its last 25 episodes)")
    score.plot(*series(evaluations, "score_mean"), "o-", label="greedy evaluation")
    score.axhline(random_score, color="grey", linestyle=":", label="random policy")
    score.set_title(title, parse_math=False)
    score.set_ylabel("score")
    score.legend()
    loss.plot(*series(training, "loss"), color="tab:green")
    loss.set(xlabel="env steps", ylabel="loss")
    loss.xaxis.set_major_formatter(EngFormatter(sep=""))
    for axes in (score, loss):
        axes.grid(alpha=0.3)
    with replacing(folder.curve) as file:
        figure.savefig(file, format="png", dpi=110)
