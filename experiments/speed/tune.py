"""Gives each tool the same Optuna search for a race on a bundled game, and keeps the winners.

    python experiments/speed/tune.py neon [--tools rlx "SB3 DQN"] [--trials 60]

It uses seeds below 100, which the benchmark does not.
"""

import argparse
import dataclasses
import json
import os
import statistics
from collections.abc import Iterable
from pathlib import Path
from typing import Any

os.environ["SPEED_CPU_TIME"] = "1"  # read when the stopwatch is imported

import measure
import optuna
from spaces import GAMES, TOOLS, TUNED, Entry, Game, tuned

from rlx.config import hardware
from rlx.errors import Diverged

EPISODES = 8
"""Fewer than in the benchmark, since evaluation takes most of a trial."""
FINALISTS, FINAL_SEEDS = 4, range(90, 98)


def typical_seconds(game: Game, entry: Entry, seeds: Iterable[int], *, hasty: bool) -> float:
    """The geometric mean. A miss counts as twice the patience; `hasty` stops at the first."""
    goal = dataclasses.replace(game.goal, episodes=EPISODES, cap_seconds=game.patience)
    times = []
    for seed in seeds:
        overrides = [*game.world, *entry["overrides"], f"seed={seed}"]
        try:
            race = measure.race(overrides, dataclasses.asdict(goal), entry.get("recipe"))
        except Diverged:
            race = {"seconds": None}
        times.append(race["seconds"] or 2 * game.patience)
        if hasty and race["seconds"] is None:
            break
    return statistics.geometric_mean(times)


def search(game: Game, tool: str, trials: int, start: dict[str, Any]) -> dict[str, Any]:
    def objective(trial: optuna.Trial) -> float:
        trial.set_user_attr("entry", entry := TOOLS[tool](trial, game))
        seeds = [(3 * trial.number + turn) % FINAL_SEEDS.start for turn in range(3)]
        return typical_seconds(game, entry, seeds, hasty=True)

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0, n_startup_trials=6))
    study.enqueue_trial(start)
    study.optimize(objective, trials)
    # The quickest trial is partly the luckiest, so the best few race the start on other seeds.
    first, *others = study.trials
    best = [first, *sorted(others, key=lambda trial: trial.value)[:FINALISTS]]
    finals = [
        (typical_seconds(game, trial.user_attrs["entry"], FINAL_SEEDS, hasty=False), trial)
        for trial in best
    ]
    seconds, winner = min(finals, key=lambda final: final[0])
    record = {"trials": trials, "seconds": round(seconds, 4), "parameters": winner.params}
    return record | {"entry": winner.user_attrs["entry"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("game", choices=list(GAMES))
    parser.add_argument("--tools", nargs="*", choices=list(TOOLS), default=list(TOOLS))
    parser.add_argument("--trials", type=int, default=60)
    parser.add_argument("--out", type=Path, help="default: tuned/GAME.json here")
    options = parser.parse_args()
    hardware.set_threads(1)
    winners, out = tuned(options.game), options.out or TUNED / f"{options.game}.json"
    for tool in options.tools:
        start = winners[tool]["parameters"]  # each search goes on from the last one's winner
        winners[tool] = search(GAMES[options.game], tool, options.trials, start)
        out.write_text(json.dumps(winners, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
