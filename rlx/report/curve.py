"""A run's learning curve."""

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from rlx.common.atomic import replacing
from rlx.runs.folder import RunFolder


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
