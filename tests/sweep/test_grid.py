import os
import signal
import weakref
from pathlib import Path

import pytest

from rlx.training.loop import Loop
from tests.commands import (
    TINY_CARTPOLE,
    assert_same_run,
    count_lines,
    read_json,
    saved_state,
    slow,
    wait_for,
    wandb_records,
)

GRID = ("-m", *TINY_CARTPOLE, "agent.lr=1e-3,1e30,1e-4")


def test_each_job_is_its_own_wandb_run_finished_even_on_a_crash(rlx):
    result = rlx(*GRID, "wandb.mode=offline", "hydra.sweep.dir=grid")
    assert result.code == 1 and "Lower agent.lr" in result.err
    files = [wandb_records(f"grid/{job}") for job in range(3)]
    runs = [next(r["run"] for r in records if r["type"] == "run") for (records,) in files]
    names = ["agent.lr=0.001", "agent.lr=1e+30", "agent.lr=0.0001"]
    assert [run["display_name"] for run in runs] == names
    assert {run["run_group"] for run in runs} == {"grid"}
    exits = [next(r["exit"] for r in records if r["type"] == "exit") for (records,) in files]
    assert [exit.get("exit_code", 0) for exit in exits] == [0, 1, 0]
    rlx(*TINY_CARTPOLE, "agent.lr=1e-4", "hydra.run.dir=alone")
    assert_same_run(Path("grid/2"), Path("alone"))


@pytest.mark.slow
def test_parallel_workers_share_the_cores_and_all_save_when_stopped(spawn, tmp_path, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    (tmp_path / "mine/experiment").mkdir(parents=True)
    (tmp_path / "mine/experiment/parallel.yaml").write_text(
        "# @package _global_\ndefaults:\n  - override /hydra/launcher: joblib\n"
    )
    parallel = ("--config-dir", "mine", "experiment=parallel")
    settings = (*TINY_CARTPOLE, "steps=2e5", "threads=null", "seed=1,2,3", *parallel)
    process = spawn("-m", *settings, "hydra.launcher.n_jobs=2", "hydra.sweep.dir=grid")
    runs = [tmp_path / "grid" / job for job in "01"]
    wait_for(lambda: all(count_lines(run / "training.csv") > 1 for run in runs), process)
    process.terminate()
    assert process.wait(60) == 128 + signal.SIGTERM
    assert all(saved_state(run)["clock"]["steps"] > 0 for run in runs)
    assert sum(read_json(run / "run.json")["threads"] for run in runs) <= max(2, os.cpu_count())
    assert not (tmp_path / "grid/2/run.json").exists()


@pytest.mark.parametrize("named_in", ["the command", slow("a root config")])
def test_a_grid_finds_an_option_on_hydras_search_path(rlx, named_in):
    Path("mine/network").mkdir(parents=True)
    Path("mine/network/tiny.yaml").write_text("_target_: rlx.networks.Mlp\nhidden: [3]\n")
    search_path = f"[file://{Path('mine').resolve()}]"
    Path("root").mkdir()
    Path("root/best.yaml").write_text(
        f"defaults: [config, _self_]\nhydra:\n  searchpath: {search_path}\n"
    )
    flags = {
        "the command": [f"hydra.searchpath={search_path}"],
        "a root config": ["--config-dir", "root", "--config-name", "best"],
    }[named_in]
    grid = ("-m", *TINY_CARTPOLE, "steps=80", "seed=1,2", "hydra.sweep.dir=grid")
    result = rlx(*flags, *grid, "network=tiny")
    assert result.code == 0, result.err
    assert "- 3\n" in Path("grid/1/config.yaml").read_text()


@pytest.mark.parametrize("jobs", [("seed=1,2,3",), slow(("sweep=optuna", "sweep.trials=3"))])
def test_a_jobs_replay_is_gone_before_the_next_job_begins(rlx, monkeypatch, jobs):
    replays, alive, run = weakref.WeakSet(), [], Loop.run

    def counting(loop, *arguments):
        replays.add(loop.sampler.storage)
        alive.append(len(replays))
        run(loop, *arguments)

    monkeypatch.setattr(Loop, "run", counting)
    assert rlx("-m", *TINY_CARTPOLE, "steps=80", *jobs).code == 0
    assert len(alive) >= 3 and set(alive) == {1}
