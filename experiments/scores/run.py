"""Runs rlx's plain commands on three seeds, and prints the table of docs/results.md.

    python experiments/scores/run.py [FIRST_ENV ...]

Seconds are the processor time of the whole command. Memory is the peak of the process and its
children together. Rows that are run again replace their part of results.json.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

RESULTS = Path(__file__).with_name("results.json")
ROWS = {
    "neon": "env=neon agent=dqn",
    "neon_5000": "env=neon agent=dqn steps=5000",
    "invaders": "env=invaders agent=dqn",
    "invaders_24": "env=invaders agent=dqn env.observation=blog",
    "cartpole": "env=gym env.id=CartPole-v1",
    "acrobot": "env=gym env.id=Acrobot-v1",
    "lander": "env=gym env.id=LunarLander-v3",
    "cartpole_a2c": "env=gym env.id=CartPole-v1 agent=a2c",
    "invaders_a2c": "env=invaders agent=a2c",
    "cartpole_ppo": "env=gym env.id=CartPole-v1 agent=ppo",
    "acrobot_ppo": "env=gym env.id=Acrobot-v1 agent=ppo",
    "pendulum_ppo": "env=gym env.id=Pendulum-v1 agent=ppo",
    "invaders_ppo": "env=invaders agent=ppo",
    "pendulum_td3": "env=gym env.id=Pendulum-v1 agent=td3 steps=20000",
    "pendulum_ddpg": "env=gym env.id=Pendulum-v1 agent=ddpg steps=20000",
    "neon_analog": "env=neon_analog agent=td3",
}


def measure(row: str, seed: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "rlx", *ROWS[row].split(), f"seed={seed}"]
        seconds, peak = 0.0, 0
        process = psutil.Popen([*command, f"hydra.run.dir={folder}"], stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                seconds = max(seconds, sum(process.cpu_times()[:4]))
            time.sleep(0.2)
        result = json.loads(Path(folder, "result.json").read_text())
    kept = {key: result[key] for key in ("score_mean", "random_score", "env_steps")}
    return {"seed": seed, **kept, "seconds": round(seconds, 1), "peak_gb": round(peak / 1e9, 2)}


def table(results: dict[str, list[dict[str, float]]]) -> str:
    lines = ["| `rlx ...` | steps | median score | each seed | random | CPU seconds | memory |"]
    lines.append("|---" * 7 + "|")
    for row, runs in results.items():
        median = {key: statistics.median(run[key] for run in runs) for key in runs[0]}
        each = ", ".join(f"{run['score_mean']:.0f}" for run in runs)
        lines.append(
            f"| `{ROWS[row]}` | {median['env_steps']:,} | **{median['score_mean']:.0f}** | {each} "
            f"| {median['random_score']:.1f} | {median['seconds']:.0f} | {median['peak_gb']} GB |"
        )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=", ".join(ROWS))
    parser.add_argument("--at-once", type=int, default=1, help="runs side by side")
    parser.add_argument("--seeds", type=int, nargs="+", default=[204, 205, 206])
    given = parser.parse_args()
    jobs = [(row, seed) for row in given.rows for seed in given.seeds]
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    with ThreadPoolExecutor(given.at_once) as pool:
        measured = pool.map(measure, *zip(*jobs, strict=True))
        for row in given.rows:  # stored as they come
            results[row] = [next(measured) for _ in given.seeds]
            results = {row: results[row] for row in ROWS if row in results}
            RESULTS.write_text(json.dumps(results, indent=1) + "\n")
    print(table(results))


if __name__ == "__main__":
    main()
