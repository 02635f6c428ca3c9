"""The Neon Drive paper, on the bundled game: its recipe, its noise test and its filter's worth."""

import numpy as np
from findings import column, evaluations, figure, moving_average, plot, results, score_cell, spread
from study import Runs, Study, main, rlx

from rlx.runs.folder import RunFolder

GOAL, WINDOW, PAPERS_EPISODES = 55, 25, 4000
NOISE = (0, 0.004, 0.01, 0.1, 0.25)
RECIPE = (
    "experiment=neon_paper steps=6000 eval.every=500 eval.periodic_episodes=10 eval.episodes=10"
)

BRIEF = "env=neon steps=6000 eval.times=4 eval.periodic_episodes=5"
SMALL = f"{BRIEF} preprocess=paper preprocess.resize.width=64 preprocess.resize.height=36"
STACK = "preprocess.difference=null +preprocess.stack={_target_:rlx.preprocess.Stack,frames:2}"
PICTURES = {
    "paper's filter": "",
    "grey, cropped": "preprocess.threshold=null",
    "grey, whole": "preprocess.threshold=null preprocess.crop=null",
}


def average(run: RunFolder) -> tuple[np.ndarray, np.ndarray]:
    """The paper's measure: the moving average of the training episodes, exploration included."""
    scores = column(run, "episodes", "score")
    return column(run, "episodes", "env_steps"), moving_average(scores, WINDOW)


def arrival(run: RunFolder) -> tuple[float, float]:
    """The episodes and the steps after which the average first passed the goal."""
    steps, scores = average(run)
    if not len(passed := np.flatnonzero(scores > GOAL)):
        return np.inf, np.inf
    return passed[0] + 1, steps[passed[0]]


def train_recipe(study: Study) -> Runs:
    """A thousand more steps at a time, until the goal or the paper's own budget is reached."""
    runs = study.train("fixed/recipe", RECIPE)
    for run in runs:
        while np.isinf(arrival(run)[0]) and not study.overrides:
            if results([run], "episodes")[0] >= PAPERS_EPISODES:
                break
            rlx("resume", run.path, f"steps={results([run], 'env_steps')[0] + 1000}")
    return runs


def train_filter(study: Study, picture: str, tail: str) -> Runs:
    folder = "-".join(["filter/" + picture.split()[-1], tail])
    return study.train(folder, f"{SMALL} {PICTURES[picture]} {STACK * (tail == 'stack')}")


def recipe(study: Study) -> None:
    settings = {
        "paper's recipe, fixed track": train_recipe(study),
        "rlx's default, fixed track": study.train("fixed/default", "env=neon env.track=fixed"),
        "rlx's default, random tracks": study.train("random/default", "env=neon"),
    }
    study.compare("recipe", settings)
    rows = []
    for label, runs in settings.items():
        episodes, steps = zip(*map(arrival, runs), strict=True)
        rows.append(
            {
                "trained with": label,
                f"episodes to {GOAL}": spread(episodes),
                f"steps to {GOAL}": spread(steps),
                "steps in all": spread(results(runs, "env_steps")),
                "score, fixed track": spread(study.evaluate(runs, "env.track=fixed")),
                "score, unseen tracks": spread(study.evaluate(runs, "env.track=random")),
            }
        )
    study.write_table("recipe", rows)
    with figure(study.out / "recipe.png", 1, 2) as (training, greedy):
        curves = {label: [*map(average, runs)] for label, runs in settings.items()}
        plot(training, curves, xlabel="env steps", ylabel="25-episode average", yscale="log")
        training.axhline(GOAL, color="#555", linestyle=":")
        curves = {label: evaluations(runs) for label, runs in settings.items()}
        plot(greedy, curves, xlabel="env steps", ylabel="greedy score")


def noise(study: Study) -> None:
    """Every policy was trained on clean frames."""
    settings = {
        "paper's recipe, fixed track": (train_recipe(study), "fixed"),
        "rlx's agent, paper's filter": (train_filter(study, "paper's filter", "stack"), "random"),
        "rlx's default": (study.train("random/default", "env=neon"), "random"),
    }
    rows, curves = [], {}
    for label, (runs, track) in settings.items():
        added = [f"preprocess.noise.amount={amount}" * (amount > 0) for amount in NOISE]
        scores = np.array([study.evaluate(runs, f"env.track={track} {line}") for line in added])
        cells = {f"{100 * n:g}%": spread(row) for n, row in zip(NOISE, scores, strict=True)}
        kept = f"{scores[-1].mean() / scores[0].mean():.0%}" if scores[0].any() else "-"
        rows.append({"policy": label, **cells, "kept at 25%": kept})
        curves[label] = [(np.arange(len(NOISE)), seed) for seed in scores.T]
    study.write_table("noise", rows)
    with figure(study.out / "noise.png", 1, 1) as (axes,):
        plot(axes, curves, xlabel="salt-and-pepper noise", ylabel="score", yscale="symlog")
        axes.set_xticks(range(len(NOISE)), [f"{100 * amount:g}%" for amount in NOISE])


def filters(study: Study) -> None:
    """rlx's agent on random tracks. Only the chain differs, and all but rlx's own give 64x36."""
    settings = {
        f"{picture}, {tail}": train_filter(study, picture, tail)
        for picture in PICTURES
        for tail in ("difference", "stack")
    } | {"rlx's default chain": study.train("filter/road", BRIEF)}
    compared = study.compare("filter", settings)
    rows = [{"chain": label, "score": score_cell(row)} for label, row in compared.items()]
    study.write_table("filter", rows)
    with figure(study.out / "filter.png", 1, 1) as (axes,):
        curves = {label: evaluations(runs) for label, runs in settings.items()}
        plot(axes, curves, xlabel="env steps", ylabel="greedy score")


if __name__ == "__main__":
    main("paper", __doc__, {"recipe": recipe, "filter": filters, "noise": noise})
