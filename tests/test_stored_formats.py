"""What an earlier rlx stored must open in this one. Never make these folders again: migrate."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

import rlx as library
from tests.commands import ROOT, read_json

STORED = sorted((ROOT / "tests/data").glob("format-*"))


@pytest.fixture(params=STORED, ids=lambda path: path.name)
def stored(request, rlx):
    return Path(shutil.copytree(request.param, "stored"))


def test_a_stored_run_plays_compares_and_resumes(rlx, stored):
    run = stored / "run"
    assert library.load_policy(run)(np.zeros(4, np.float32)) in (0, 1)
    score = read_json(run / "result.json")["score_mean"]
    assert f"Score {score:.1f}" in rlx("eval", run).out
    assert f"{score:.1f}" in rlx("compare", run).out
    episodes = (run / "episodes.csv").read_text()
    assert "Resuming at step 200" in rlx("resume", run, "steps=400").out
    assert read_json(run / "result.json")["env_steps"] == 400
    assert (run / "episodes.csv").read_text().startswith(episodes)


def repeat_search(rlx, search, *more):
    command = ["-m", "sweep=optuna", *read_json(search / "search.json")["fixed"]]
    return rlx(*command, "sweep.trials=2", "sweep.confirm_seeds=0", *more).out


def agent_of(run):
    """But for the settings that the search varies."""
    settings = yaml.safe_load((run / "config.yaml").read_text())["agent"]
    return {key: value for key, value in settings.items() if key not in ("lr", "return_scale")}


def test_a_stored_search_goes_on_with_the_defaults_that_it_began_with(rlx, stored):
    search = stored / "search"
    out = repeat_search(rlx, search, f"hydra.sweep.dir={search}")
    assert "1 of 2 trials to do" in out and "[2/2]" in out
    then = agent_of(search / "trial-000/seed-0")
    assert agent_of(search / "trial-001/seed-0") == then
    rlx("--config-dir", search.resolve(), "--config-name", "best", "hydra.run.dir=winner")
    assert agent_of(Path("winner")) == then


def test_a_stored_search_is_found_under_its_own_name_and_only_by_its_own_command(rlx, stored):
    name = f"gym-{read_json(stored / 'search/search.json')['fingerprint']}"
    search = Path(shutil.move(stored / "search", Path("outputs/sweeps", name)))
    assert "2 of 2 trials to do" in repeat_search(rlx, search, "agent.n_step=7")
    assert "1 of 2 trials to do" in repeat_search(rlx, search)


def test_a_new_search_with_a_former_default_is_not_taken_for_a_stored_one(rlx, stored):
    assert "2 of 2 trials to do" in repeat_search(rlx, stored / "search", "agent.epsilon.end=0.02")
    assert "2 of 2 trials to do" in repeat_search(rlx, stored / "search")
