import re
import shlex
import subprocess
import sys
from pathlib import Path

import cv2
import optuna
import pytest
import yaml
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import TrialState

from rlx.sweep import preflight
from tests.commands import QUICK, TINY_A2C, read_json, toy, wait_for, wandb_records

BRIEF = ("steps=320", "agent.warmup=40", "agent.batch_size=16", "network.hidden=[16]", *QUICK)
SEARCH = ("-m", "sweep=optuna", "sweep.confirm_seeds=0", *BRIEF)
CARTPOLE = (*SEARCH, "env=gym", "env.id=CartPole-v1")


@pytest.fixture(autouse=True)
def no_time_to_lose(monkeypatch):
    monkeypatch.setattr(preflight, "TIMED_SECONDS", 0)


def folder():
    (path,) = Path("outputs/sweeps").iterdir()
    return path


def trials():
    journals = list(Path().glob("outputs/sweeps/*/study.log"))
    if not journals:
        return []
    storage = JournalStorage(JournalFileBackend(str(journals[0])))
    return [t for s in storage.get_all_studies() for t in storage.get_all_trials(s._study_id)]


def count(*states):
    return sum(trial.state in states for trial in trials())


def config(run):
    return yaml.safe_load((run / "config.yaml").read_text())


def test_a_search_from_its_forecast_to_rerunning_its_winner(rlx):
    invaders = ("env=invaders", "num_envs=8", "agent.steps_per_update=16", "eval.max_steps=300")
    sizes = ("sweep.trials=2", "sweep.seeds=2", "sweep.confirm_seeds=1", "wandb.mode=offline")
    ranges = ("agent=choice(dqn,dueling_dqn)", "agent.n_step=range(2,5)", "reward.weights.alive=0")
    result = rlx(*SEARCH, *invaders, *sizes, *ranges)
    assert result.code == 0, result.err
    assert re.search(r"Time: about \d\d:\d\d .*\nDisk: about [\d.]+ MB", result.out)
    assert "[2/2]" in result.out

    weights = {f"reward.weights.{name}" for name in ("death", "player_hit", "enemy_hit")}
    searched = {"agent.lr", "replay.capacity", "reward.scale", "agent", "agent.n_step", *weights}
    for trial in trials():
        assert set(trial.params) == searched
        runs = sorted(folder().glob(f"trial-{trial.number:03}/seed-*"))
        assert [config(run)["seed"] for run in runs] == [0, 1]
        assert config(runs[0])["agent"]["lr"] == trial.params["agent.lr"]
        assert config(runs[0])["agent"]["double"] == (trial.params["agent"] == "dueling_dqn")
        assert trial.value == pytest.approx(
            sum(read_json(run / "result.json")["score_mean"] for run in runs) / 2
        )
    assert not list(folder().rglob("last.pt")) and len(list(folder().rglob("best.pt"))) == 5
    for plot in ("history.png", "importance.png"):
        assert cv2.imread(str(folder() / plot)).std() > 0

    files = [wandb_records(run) for run in folder().glob("trial-*/seed-0")]
    runs = [next(r["run"] for r in records if r["type"] == "run") for (records,) in files]
    assert {run["run_group"] for run in runs} == {folder().name}
    assert len({run["run_id"] for run in runs}) == 2
    assert all("agent.lr=" in run["display_name"] for run in runs)

    (fresh,) = folder().glob("winner-*/seed-2")
    winner = read_json(folder() / "winner.json")
    assert winner["fresh_scores"] == [read_json(fresh / "result.json")["score_mean"]]
    command = shlex.split(result.out.partition("To run the winner: python -m rlx")[2])
    assert rlx(*command, "seed=2", "hydra.run.dir=again").code == 0
    assert config(Path("again")) | {"wandb": None} == config(fresh) | {"wandb": None}

    compared = rlx("compare", folder())
    assert compared.code == 0 and "agent.lr" in compared.out


def test_pruning_stops_trials_early_and_can_be_turned_off(rlx):
    settings = (*CARTPOLE, "steps=1600", "eval.times=8", "eval.max_steps=200", "sweep.trials=8")
    rlx(*settings)
    pruned = [trial for trial in trials() if trial.state == TrialState.PRUNED]
    assert pruned and all(trial.user_attrs["env_steps"] < 1600 for trial in pruned)
    assert not (folder() / f"trial-{pruned[0].number:03}/seed-0/result.json").exists()
    Path("outputs").rename("with pruning")
    rlx(*settings, "sweep.prune=false", f"sweep.trials={pruned[0].number + 1}")
    assert count(TrialState.COMPLETE) == pruned[0].number + 1


def test_a_killed_search_does_the_rest(rlx, spawn, monkeypatch):
    settings = (*SEARCH, *toy("Holds"), "sweep.trials=6", "sweep.prune=false")
    monkeypatch.setenv("HOLD", "trial-003 nothing")
    process = spawn(*settings)
    monkeypatch.delenv("HOLD")
    wait_for(Path("holding").exists, process)
    process.kill()
    process.wait()
    assert count(TrialState.COMPLETE) == 3 and count(TrialState.RUNNING) == 1
    assert "3 of 6 trials to do" in rlx(*settings).out
    assert count(TrialState.COMPLETE) == 6 and count(TrialState.RUNNING) == 0
    assert len({trial.params["agent.lr"] for trial in trials()}) == 7
    assert len(list(folder().glob("trial-*/seed-0/result.json"))) == 6
    assert not list(folder().rglob("last.pt"))


@pytest.mark.slow
def test_two_processes_share_one_study(spawn, rlx, monkeypatch):
    settings = (*SEARCH, *toy("Holds"), "sweep.trials=6", "sweep.prune=false")
    monkeypatch.setenv("HOLD", "trial-000 trial-001")  # or the quicker might do all six
    processes = spawn(*settings), spawn(*settings)
    outputs = [process.communicate(timeout=180)[0] for process in processes]
    assert count(TrialState.COMPLETE) == len(trials()) == 6
    assert len({trial.params["agent.lr"] for trial in trials()}) == 6
    assert all("] Trial " in output for output in outputs), outputs
    assert any("To run the winner" in output for output in outputs)


@pytest.mark.slow
@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_hydras_launchers_run_the_trials(spawn, rlx, launcher):
    process = spawn(*CARTPOLE, "sweep.trials=2", f"hydra/launcher={launcher}")
    output = process.communicate()[0]
    assert process.returncode == 0 and "To run the winner" in output, output
    assert count(TrialState.COMPLETE) == 2


def test_the_replays_capacity_is_not_searched_for_an_agent_that_ignores_it(rlx):
    search = ("-m", "sweep=optuna", "sweep.confirm_seeds=0", "sweep.trials=1", *toy("Corridor"))
    assert rlx(*search, *TINY_A2C).code == 0
    assert set(trials()[0].params) == {"agent.lr", "reward.scale"}


def test_a_trial_that_diverges_fails_alone(rlx):
    rates = "agent.lr=choice(1e-3,1e30,2e30,3e30)"
    assert rlx(*CARTPOLE, "sweep.trials=6", "sweep.prune=false", rates).code == 0
    outcomes = {(t.params["agent.lr"] == "0.001", t.state) for t in trials()}
    assert outcomes == {(True, TrialState.COMPLETE), (False, TrialState.FAIL)}
    assert len(trials()) == 6


def test_a_failure_common_to_all_trials_stops_the_search(rlx, monkeypatch):
    settings = (*SEARCH, *toy("Spoils"), "steps=800")
    monkeypatch.setattr(preflight, "_time_training", lambda run: 1)
    result = rlx(*settings, "sweep.trials=5")
    assert result.code == 1 and "3 trials in a row" in result.err and "NaN" in result.err
    assert len(trials()) == 3
    with (folder() / "study.log").open("a") as journal:
        journal.write('{"op_code": 4, "work')  # as a full disk leaves it
    assert "5 of 5 trials to do" in rlx(*settings, "sweep.trials=5").out


@pytest.mark.parametrize(
    ("given", "phrase"),
    [
        ("replay.capacity=interval(1000,5000)", "int(interval(a, b))"),
        ("agent.lr=interval(1e-5,1e-2,log=true)", "tag(log, interval(a, b))"),
        ("agent.lr=tag(log,interval(0,1))", "not a range that can be searched"),
        ("agent.lr=interval(1,0.1)", "not a range that can be searched"),
        ("agent.lrr=interval(0.1,1)", "'agent.lr'"),
        ("agent.gamma=interval(0.9,1.1)", "agent.gamma=1.1"),
        ("replay.capacity=range(8,1000)", "larger than replay.capacity=8"),
        ("seed=1,2,3", "sweep.seeds"),
        ("tuned.lr=interval(0.1,1)", "write agent.lr="),
        ("sweep.seeds=range(1,3)", "name the setting itself"),
        ("sweep.trials=0", "sweep.trials=0"),
        ("sweep.trails=3", "'sweep.trials'"),
        ("agent.gamma=2", "agent.gamma=2"),
    ],
)
def test_a_wrong_range_is_explained_before_the_first_trial(rlx, given, phrase):
    result = rlx(*CARTPOLE, given)
    assert result.code == 1 and phrase in result.err, result.err
    assert not Path("outputs").exists()


def test_ranges_in_yaml_and_a_folder_that_holds_another_search(rlx):
    Path("mine/sweep").mkdir(parents=True)
    Path("mine/sweep/gamma.yaml").write_text(
        "# @package _global_\ndefaults: [optuna, _self_]\nsweep:\n  trials: 1\n  params:\n"
        "    agent.lr: null\n    agent.gamma: interval(0.5, 0.6)\n"
    )
    own = ("--config-dir", "mine", *(word.replace("=optuna", "=gamma") for word in CARTPOLE))
    assert rlx(*own, "hydra.sweep.dir=outputs/sweeps/ma recherche é").code == 0
    (trial,) = trials()
    assert 0.5 <= trial.params["agent.gamma"] <= 0.6 and "agent.lr" not in trial.params
    assert "other settings" in rlx(*CARTPOLE, f"hydra.sweep.dir={folder()}").err


def test_optuna_dashboard_opens_the_study(rlx):
    rlx(*CARTPOLE, "sweep.trials=1")
    code = (
        "import sys; from optuna_dashboard._storage_url import get_storage;"
        "print(get_storage(sys.argv[1]).get_all_studies()[0].study_name)"
    )
    opened = subprocess.run(
        [sys.executable, "-c", code, folder() / "study.log"], capture_output=True
    )
    assert opened.stdout == b"rlx\n", opened.stderr


def test_importance_finds_the_setting_that_matters():
    from rlx.sweep.plots import importances

    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(lambda t: t.suggest_float("key", 0, 1) + 0 * t.suggest_float("idle", 0, 1), 40)
    assert importances(study.trials)["key"] > 0.7
