"""What both studies need: rlx's own commands, run once each, and a folder for the findings.

A study that is stopped goes on where it was when its command is repeated. To start afresh, as
after a change to rlx, delete its folder under outputs/studies.
"""

import argparse
import csv
import json
import subprocess
import sys
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from rlx.runs.folder import RunFolder

SEEDS = (301, 302, 303)
"""No default was tuned on these."""
COMMON = ("threads=1", "wandb.mode=disabled", "eval.video_seconds=0")

Runs = list[RunFolder]


def rlx(*words: object) -> None:
    command = [sys.executable, "-m", "rlx", *map(str, words)]
    print("rlx", *command[3:], flush=True)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


class Study:
    def __init__(self, runs: Path, out: Path, seeds: list[int], overrides: list[str]) -> None:
        self.runs = runs
        self.out = out
        self.seeds = seeds
        self.overrides = overrides

    def train(self, folder: str, overrides: str) -> Runs:
        """One setting, as a grid over the seeds that have no run yet."""
        grid = self.runs / folder
        runs = {seed: RunFolder(grid / str(seed)) for seed in self.seeds}
        for run in runs.values():
            if run.record.exists() and not run.result.exists():
                rlx("resume", run.path)
        if missing := [str(seed) for seed, run in runs.items() if not run.record.exists()]:
            place = f"hydra.sweep.dir='{grid}'", "hydra.sweep.subdir=${seed}"
            lines = *overrides.split(), *COMMON, *self.overrides
            latest = {line.partition("=")[0]: line for line in lines}
            rlx("-m", *latest.values(), f"seed={','.join(missing)}", *place)
        return list(runs.values())

    def evaluate(self, runs: Runs, overrides: str) -> np.ndarray:
        """Each run's mean score over 100 episodes, under changed settings."""
        scoring = [line for line in self.overrides if line.startswith("eval.")]
        changes = [*overrides.split(), "eval.episodes=100", *scoring]

        def found(run: RunFolder) -> list[float]:
            files = run.evals.glob("*/scores.json")
            results = (json.loads(file.read_bytes()) for file in files)
            return [result["score_mean"] for result in results if result["overrides"] == changes]

        for run in runs:
            if not found(run):
                rlx("eval", run.path, *changes)
        return np.array([found(run)[0] for run in runs])

    def compare(self, name: str, settings: Mapping[str, Runs]) -> dict[str, dict[str, str]]:
        """Each setting's row in `rlx compare`, whose page stays beside the runs."""
        out = self.runs / "comparisons" / name
        rlx("compare", *(run.path for runs in settings.values() for run in runs), "--out", out)
        with (out / "comparison.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        return {
            label: next(row for row in rows if str(runs[0].path) in row["folders"])
            for label, runs in settings.items()
        }

    def write_table(self, name: str, rows: list[dict[str, str]]) -> None:
        lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
        text = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
        (self.out / f"{name}.md").write_text(text, encoding="utf-8")
        print(text, flush=True)


def main(name: str, description: str, parts: dict[str, Callable[[Study], None]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--parts", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
    parser.add_argument("--trial", nargs="+", default=[], help="overrides, such as a small budget")
    given = parser.parse_args()
    runs, out = Path("outputs", "studies", name), Path(__file__).with_name(f"{name}_results")
    if given.trial:  # kept apart, so that its runs are never taken for the study's
        runs = out = runs.with_name(f"{name}-trial-{zlib.crc32(str(given.trial).encode()):08x}")
    out.mkdir(parents=True, exist_ok=True)
    for part in given.parts:
        parts[part](Study(runs.resolve(), out, given.seeds, given.trial))
    print(f"Tables and plots: {out}")
