"""Memory and speed over ten times the default budget, and what a checkpoint costs."""

import statistics
import time

import psutil
import pytest

from rlx.config import hydra_app
from tests.commands import QUICK, count_lines, read_rows

pytestmark = pytest.mark.slow


def watch(process, table):
    """(rows logged, resident bytes, CPU seconds), every few hundredths of a second."""
    samples, subject = [], psutil.Process(process.pid)
    while process.poll() is None:
        samples.append(
            (count_lines(table), subject.memory_info().rss, sum(subject.cpu_times()[:2]))
        )
        time.sleep(0.05)
    assert process.returncode == 0
    return samples


def test_ten_times_the_default_budget_holds_its_memory_and_speed(spawn, tmp_path):
    default = hydra_app.compose(["env=neon"])
    steps = 10 * default["steps"]
    with (tmp_path / "log").open("w") as log:
        process = spawn("env=neon", f"steps={steps}", "hydra.run.dir=run", stdout=log)
        samples = watch(process, tmp_path / "run/training.csv")
    rows = read_rows(tmp_path / "run/training.csv")
    assert len(rows) == 200 and rows[50]["env_steps"] > default["replay"]["capacity"]

    def stretch(first, last):
        """CPU seconds, which other work on the machine does not stretch, and memory."""
        within = [sample for sample in samples if first <= sample[0] < last]
        return within[-1][2] - within[0][2], statistics.median(sample[1] for sample in within)

    # Each stretch lies between two evaluations, and after the first two of them.
    (early_seconds, early_bytes), (late_seconds, late_bytes) = stretch(83, 118), stretch(163, 198)
    print(f"{early_seconds=:.1f} {late_seconds=:.1f} {early_bytes=:,} {late_bytes=:,}")
    assert late_bytes < 1.03 * early_bytes
    assert late_seconds < 1.3 * early_seconds


def test_saving_a_large_replay_does_not_double_the_memory(spawn, tmp_path):
    frames = ("preprocess.resize.width=320", "preprocess.resize.height=180", "replay.capacity=2e4")
    idle = ("steps=20000", "agent.warmup=1e9", "agent.epsilon.end=1", "network.hidden=[4]")
    process = spawn("env=neon", *frames, *idle, *QUICK, "hydra.run.dir=run")
    peak = max(sample[1] for sample in watch(process, tmp_path / "run/training.csv"))
    replay = (tmp_path / "run/checkpoints/last.pt").stat().st_size
    assert replay > 1.1e9
    assert peak < replay + 0.9e9  # the libraries take about 0.6 GB
