"""Memory and work over ten times the default budget, and what a checkpoint costs."""

import statistics
import subprocess
import sys
import time

import psutil
import pytest

from rlx.config import hydra_app
from tests.commands import QUICK, ROOT, count_lines, read_json, read_rows

pytestmark = pytest.mark.slow


def watch(process, table):
    """(rows logged, resident bytes), every few hundredths of a second."""
    samples, subject = [], psutil.Process(process.pid)
    while process.poll() is None:
        samples.append((count_lines(table), subject.memory_info().rss))
        time.sleep(0.05)
    assert process.returncode == 0
    return samples


def test_ten_times_the_default_budget_holds_its_memory_and_its_work_per_step(tmp_path):
    default = hydra_app.compose(["env=neon"]).config
    steps = 10 * default["steps"]
    # Rows of the log. Each stretch lies between two evaluations, and after the first two of them.
    early, late = range(83, 118), range(163, 198)
    metered = [row * steps // 200 for row in (*early[::12], *late[::12])]
    meter = "-m", "tests.work_meter", tmp_path / "work.json", steps // 200, *metered
    run = "env=neon", f"steps={steps}", f"hydra.run.dir={tmp_path / 'run'}"
    command = [sys.executable, *map(str, meter), "--", *run]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL) as process:
        try:
            samples = watch(process, tmp_path / "run/training.csv")
        finally:
            process.kill()
    rows = read_rows(tmp_path / "run/training.csv")
    assert len(rows) == 200 and rows[50]["env_steps"] > default["replay"]["capacity"]

    early_bytes, late_bytes = (
        statistics.median(size for row, size in samples if row in stretch)
        for stretch in (early, late)
    )
    work = read_json(tmp_path / "work.json")
    print(f"{early_bytes=:,} {late_bytes=:,} {work=}")
    assert late_bytes < 1.03 * early_bytes
    assert len(work) == 6
    for kind in ("lines", "bytes"):
        # The least of three, since the timer may put a checkpoint into any one.
        counts = [window[kind] for window in work]
        assert 0 < min(counts[3:]) < 1.1 * min(counts[:3]), kind


def test_saving_a_large_replay_does_not_double_the_memory(spawn, tmp_path):
    frames = ("preprocess.resize.width=320", "preprocess.resize.height=180", "replay.capacity=2e4")
    idle = ("steps=20000", "agent.warmup=1e9", "agent.epsilon.end=1", "network.hidden=[4]")
    process = spawn("env=neon", *frames, *idle, *QUICK, "hydra.run.dir=run")
    sizes = [size for rows, size in watch(process, tmp_path / "run/training.csv") if rows > 1]
    replay = (tmp_path / "run/checkpoints/last.pt").stat().st_size
    assert replay > 1.1e9
    assert max(sizes) < sizes[0] + replay + 0.3e9  # the first is the libraries' own
