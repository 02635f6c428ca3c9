"""The Space Invaders blog post: its recipe at three learning rates, and its open questions."""

import numpy as np
from findings import (
    Curve,
    column,
    evaluations,
    figure,
    moving_average,
    plot,
    results,
    score_cell,
    spread,
)
from study import Study, main

from rlx.runs.folder import RunFolder

LEARNING_RATES = ("1e-2", "1e-3", "1e-5")
WINDOW = 100

BASE = "env=invaders env.observation=blog steps=1500000 eval.periodic_episodes=10"
"""rlx's agent and rewards on the blog's features. Each question changes one thing in it."""
DEAR_HITS = "reward.weights.player_hit=-3 reward.weights.death=-3"
QUESTIONS = {
    "rewards": {
        "times 1": "",
        "times 10": "reward.scale=10",
        "times 100": "reward.scale=100",
        "continuous": f"reward=shaped {DEAR_HITS}",
        "blog's weights": "reward=blog",
    },
    "enemy lasers tracked": {"6": "", "12": "env.enemy_lasers=12"},
    "agent": {
        "classic": "agent=dqn_classic",
        "double": "agent=double_dqn",
        "dueling": "agent=dueling_dqn",
        "Rainbow": "agent=rainbow",
        "A2C": "agent=a2c",
        "rlx's DQN": "",
    },
}


def by_episode(run: RunFolder, name: str) -> Curve:
    """Reward and score as moving averages; epsilon and loss as the run logged them."""
    if name in ("epsilon", "loss"):
        return column(run, "training", "episodes"), column(run, "training", name)
    values = column(run, "episodes", name)
    return column(run, "episodes", "episode"), moving_average(values, WINDOW)


def recipe(study: Study) -> None:
    settings = {
        f"blog's recipe, {lr}": study.train(
            f"recipe/{lr}", f"experiment=invaders_blog agent.lr={lr}"
        )
        for lr in LEARNING_RATES
    } | {
        "rlx's default": study.train("default", "env=invaders"),
    }
    compared = study.compare("recipe", settings)
    rows = [
        {
            "trained with": label,
            "episodes": f"{np.mean(results(runs, 'episodes')):,.0f}",
            "steps": f"{float(compared[label]['env_steps']):,.0f}",
            "last 100 training episodes": spread(
                [column(run, "episodes", "score")[-WINDOW:].mean() for run in runs]
            ),
            "score": score_cell(compared[label]),
        }
        for label, runs in settings.items()
    ]
    study.write_table("recipe", rows)
    with figure(study.out / "recipe.png", 2, 2) as panels:
        for axes, name in zip(panels, ("reward", "epsilon", "score", "loss"), strict=True):
            curves = {k: [by_episode(run, name) for run in runs] for k, runs in settings.items()}
            scale = "log" if name in ("score", "loss") else "linear"
            plot(axes, curves, xlabel="episode", ylabel=name, yscale=scale)
            if name != "score":
                axes.get_legend().remove()


def questions(study: Study) -> None:
    rows = []
    with figure(study.out / "questions.png", 1, len(QUESTIONS)) as panels:
        for axes, (question, answers) in zip(panels, QUESTIONS.items(), strict=True):
            settings = {
                label: study.train(
                    f"questions/{line.partition(' ')[0].replace('=', '-') or 'base'}",
                    f"{BASE} {line}",
                )
                for label, line in answers.items()
            }
            compared = study.compare(question.split()[0], settings)
            rows += [
                {"question": question, "setting": label, "score": score_cell(row)}
                for label, row in compared.items()
            ]
            curves = {label: evaluations(runs) for label, runs in settings.items()}
            plot(axes, curves, title=question, xlabel="env steps", ylabel="greedy score")
    study.write_table("questions", rows)


if __name__ == "__main__":
    main("blog", __doc__, {"recipe": recipe, "questions": questions})
