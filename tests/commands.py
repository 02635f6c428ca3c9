"""Helpers for tests that go through the command line."""

import csv
import importlib.util
import io
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parent.parent
QUICK = ("eval.episodes=3", "eval.times=2", "eval.video_seconds=0", "wandb.mode=disabled")
SMALL = ("agent.warmup=40", "agent.batch_size=16", "replay.capacity=250", "threads=1", *QUICK)
TINY_NEON = ("env=neon", "steps=200", "agent.steps_per_update=4", *SMALL)
TINY_CARTPOLE = ("env=gym", "env.id=CartPole-v1", "steps=400", *SMALL)
TINY_INVADERS = ("env=invaders", "steps=2400", "num_envs=2", "agent.steps_per_update=24", *SMALL)
TINY_A2C = ("agent=a2c", "steps=400", "agent.batch_size=20", *QUICK)
TINY_PPO = ("agent=ppo", "steps=400", "agent.batch_size=40", *QUICK)
TINY_ANALOG = ("env=neon_analog", "steps=200", "agent.steps_per_update=4", *SMALL)
PENDULUM = ("env=gym", "env.id=Pendulum-v1", "+env.kwargs.max_episode_steps=20")


class Result(NamedTuple):
    code: int
    out: str
    err: str


def invoke(*argv):
    """Anything but a clean exit propagates, so a traceback fails the test."""
    from rlx.cli.main import main

    out, err, code = io.StringIO(), io.StringIO(), 0
    with redirect_stdout(out), redirect_stderr(err):
        try:
            main([str(word) for word in argv])
        except SystemExit as exit:
            code = exit.code or 0
    return Result(code, out.getvalue(), err.getvalue())


def toy(name):
    return "env=gym", f"env.id=tests.cli.odd_envs:{name}-v0"


def read_json(path):
    return json.loads(Path(path).read_text())


def read_rows(path):
    """Of one of a run's CSV files. An empty cell is NaN."""
    with Path(path).open() as file:
        return [
            {k: float(cell or "nan") for k, cell in row.items()} for row in csv.DictReader(file)
        ]


def wait_for(condition, process=None, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert process is None or process.poll() is None, process.communicate()[0]
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def count_lines(path):
    return path.read_bytes().count(b"\n") if path.exists() else 0


def saved_state(path, name="last.pt"):
    import torch

    return torch.load(Path(path, "checkpoints", name), weights_only=True)["state"]


def assert_same_run(one, other):
    """The same episodes, logs, weights, replay and result. Only the times may differ."""
    import torch

    def timeless(row):
        kept = {key: value for key, value in row.items() if key != "train_seconds"}
        return {key: value if value == value else "NaN" for key, value in kept.items()}

    assert count_lines(one / "episodes.csv") > 1
    for table in ("episodes.csv", "training.csv", "evaluations.csv"):
        rows = [list(map(timeless, read_rows(path / table))) for path in (one, other)]
        assert rows[0] == rows[1], table
    assert timeless(read_json(one / "result.json")) == timeless(read_json(other / "result.json"))
    last = saved_state(one), saved_state(other)
    best = saved_state(one, "best.pt"), saved_state(other, "best.pt")
    assert repr(best[0].pop("spaces")) == repr(best[1].pop("spaces"))  # they hold names too
    for pair in (
        [state["agent"]["weights"] for state in last],
        [state["agent"]["optimizer"]["state"] for state in last],
        [state["replay"]["ring"] for state in last],
        best,
    ):
        torch.testing.assert_close(*pair, rtol=0, atol=0)


def wandb_records(run):
    """The records of each of a run folder's offline W&B files, oldest file first."""
    files = []
    for folder in sorted(Path(run, "wandb").glob("offline-run-*")):
        command = [sys.executable, "-m", "wandb", "leet", "inspect", "--json", str(folder)]
        lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
        files.append([json.loads(line) for line in lines])
    return files


def wandb_summary(records):
    updates = (r["summary"].get("update", {}) for r in records if r["type"] == "summary")
    return {key: value for update in updates for key, value in update.items()}


def unavailable(reason):
    """CI has everything, so nothing may skip there."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_modules_for(*settings):
    """Atari's and Box2D's packages have no build for the newest Python at first."""
    for setting, module in (("env=atari", "ale_py"), ("env.id=LunarLander-v3", "Box2D")):
        if setting in settings and importlib.util.find_spec(module) is None:
            unavailable(f"{module} is not installed")


def slow(*values, **options):
    """A case of a parametrised test that only `pytest -m slow` runs."""
    return pytest.param(*values, marks=pytest.mark.slow, **options)


def slow_but(quick, cases):
    """The cases, of which only the `quick` ones run by default."""
    assert all(case in cases for case in quick)
    rows = [(case in quick, case if isinstance(case, tuple) else (case,)) for case in cases]
    return [pytest.param(*row) if is_quick else slow(*row) for is_quick, row in rows]


def require_program(name):
    if (path := shutil.which(name)) is None:
        unavailable(f"{name} is not installed")
    return path
