"""A search that has begun keeps its settings, whatever becomes of rlx's defaults."""

import json
import shlex
import sys
from pathlib import Path

import pytest
import yaml
from hydra._internal.core_plugins.importlib_resources_config_source import (
    ImportlibResourcesConfigSource,
)

from rlx.sweep import preflight
from tests.commands import QUICK, read_json

SEARCH = ("-m", "sweep=optuna", "sweep.confirm_seeds=0", "env=gym", "env.id=CartPole-v1")
SEARCH += ("steps=160", "agent.batch_size=16", "network.hidden=[16]", *QUICK)


@pytest.fixture
def search(rlx, monkeypatch):
    """The folder of a search that has had one trial."""
    monkeypatch.setattr(preflight, "TIMED_SECONDS", 0)
    result = rlx(*SEARCH, "sweep.trials=1")
    assert result.code == 0, result.err
    (folder,) = Path("outputs/sweeps").iterdir()
    return folder


def config(run):
    return yaml.safe_load(Path(run, "config.yaml").read_text())


def run_best(rlx, search, *settings):
    command = shlex.split(read_json(search / "winner.json")["command"])
    result = rlx(*command[command.index("rlx") + 1 :], *settings, "hydra.run.dir=best")
    assert result.code == 0, result.err
    return config("best")


def change_default_gamma(monkeypatch, gamma):
    """As if a later rlx had another value in conf/agent/dqn.yaml."""
    load = ImportlibResourcesConfigSource.load_config

    def edited(source, config_path):
        loaded = load(source, config_path)
        if config_path.removesuffix(".yaml") == "agent/dqn":
            loaded.config.gamma = gamma
        return loaded

    monkeypatch.setattr(ImportlibResourcesConfigSource, "load_config", edited)


def test_a_later_default_reaches_neither_its_trials_nor_its_winner(rlx, search, monkeypatch):
    then = config(search / "trial-000/seed-0")["agent"]["gamma"]
    change_default_gamma(monkeypatch, 0.123)
    new_run = rlx("env=gym", "env.id=CartPole-v1", "--cfg", "job")
    assert yaml.safe_load(new_run.out)["agent"]["gamma"] == 0.123 != then

    (search / "best.yaml").unlink()
    assert "1 of 2 trials to do" in rlx(*SEARCH, "sweep.trials=2").out
    assert list(search.parent.iterdir()) == [search]
    assert config(search / "trial-001/seed-0")["agent"]["gamma"] == then
    assert run_best(rlx, search)["agent"]["gamma"] == then


def test_a_longer_run_of_the_winner_stretches_its_schedules(rlx, search):
    trial, longer = config(search / "trial-000/seed-0"), run_best(rlx, search, "steps=320")
    assert (trial["schedule"]["steps"], longer["schedule"]["steps"]) == (160, 320)
    assert (trial["agent"]["warmup"], longer["agent"]["warmup"]) == (80, 160)
    assert longer["agent"]["lr"] == trial["agent"]["lr"]


def test_a_record_that_names_a_foreign_class_is_refused(rlx, search):
    Path("payload.py").write_text("from rlx.networks import Auto\nopen('mark', 'w').close()\n")
    record = read_json(search / "search.json")
    record["variants"][""]["config"]["network"]["_target_"] = "payload.Auto"
    (search / "search.json").write_text(json.dumps(record))
    result = rlx(*SEARCH, "sweep.trials=2")
    assert result.code == 1 and "network._target_='payload.Auto'" in result.err
    assert not Path("mark").exists() and "payload" not in sys.modules
    assert not (search / "trial-001").exists()
