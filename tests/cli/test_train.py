import itertools
import os
import pty
import re
import subprocess
import sys
import termios
from pathlib import Path

import cv2
import pytest
import yaml

from rlx.config.groups import built_in_groups
from tests.commands import (
    QUICK,
    SMALL,
    TINY_A2C,
    TINY_CARTPOLE,
    TINY_INVADERS,
    TINY_NEON,
    assert_same_run,
    read_json,
    read_rows,
    require_modules_for,
    saved_state,
    slow,
    slow_but,
    toy,
    wandb_records,
    wandb_summary,
)

CONTINUOUS = ["ddpg", "td3"]
PRESETS = sorted(set(built_in_groups()["agent"]) - {"a2c", "ppo", *CONTINUOUS})
SIMULATED = {
    "neon": [],
    "invaders": [],
    "invaders_pixels": [],
    "gym": ["env.id=CartPole-v1"],
    "atari": ["env.id=Pong"],
}


def test_a_run_says_what_it_plays_and_how_it_did(finished_run):
    path, result = finished_run
    lines = result.out.splitlines()
    assert "bundled stand-in" in lines[0]
    assert re.search(r"100%  200 steps  [\d,]+ steps/s  score [\d.]+ .* \d\d:\d\d left", result.out)
    assert "\r" not in result.out and "\x1b" not in result.out
    scores = read_json(path / "result.json")
    assert f"Score {scores['score_mean']:.1f}" in result.out
    assert f"random policy scores {scores['random_score']:.1f}" in result.out
    assert result.err == ""


def test_the_run_folder_is_whole(finished_run):
    path, _ = finished_run
    result = read_json(path / "result.json")
    assert (result["env_steps"], result["updates"], result["eval_episodes"]) == (200, 40, 3)
    assert result["train_seconds"] > 0 and result["score_std"] >= 0
    header = (path / "evaluations.csv").read_text().splitlines()[0]
    assert header.startswith("env_steps,train_seconds,score_mean,")
    assert len(read_rows(path / "episodes.csv")) == result["episodes"] > 0
    config = (path / "config.yaml").read_text()
    assert "${" not in config and yaml.safe_load(config)["agent"]["batch_size"] == 16
    assert "torch" in read_json(path / "run.json")["versions"]
    assert cv2.imread(str(path / "curve.png")).std() > 0
    sizes = [(path / "checkpoints" / name).stat().st_size for name in ("best.pt", "last.pt")]
    assert sizes[0] * 4 < sizes[1]
    evaluations = read_rows(path / "evaluations.csv")
    assert saved_state(path, "best.pt")["score"] == max(row["score_mean"] for row in evaluations)


def test_wandb_gets_the_config_the_rows_and_the_score_offline(finished_run):
    path, _ = finished_run
    (records,) = wandb_records(path)
    run = next(record["run"] for record in records if record["type"] == "run")
    assert run["config"]["update"]["agent"]["lr"] > 0
    assert any(record.get("metric", {}).get("step_metric") == "env_steps" for record in records)
    summary = wandb_summary(records)
    assert summary["score_mean"] == read_json(path / "result.json")["score_mean"]
    assert summary["env_steps"] == 200 and "train/loss" in summary
    media = {file.suffix for file in path.glob("wandb/offline-run-*/files/media/*/*")}
    assert media == {".png", ".webm"}


@pytest.mark.parametrize("tiny", [TINY_NEON, slow(TINY_INVADERS)], ids=["neon", "invaders"])
def test_the_same_seed_gives_the_same_run_and_another_does_not(rlx, tiny):
    for name, seed in (("one", 5), ("again", 5), ("other", 6)):
        assert rlx(*tiny, f"seed={seed}", f"hydra.run.dir={name}").code == 0
    assert_same_run(Path("one"), Path("again"))
    assert Path("one/episodes.csv").read_text() != Path("other/episodes.csv").read_text()


def test_evaluating_more_often_changes_no_episode(rlx):
    common = (*toy("Superstitious"), "steps=400", *SMALL, "agent.noisy=true")
    rlx(*common, "hydra.run.dir=rarely")
    rlx(*common, "eval.times=10", "hydra.run.dir=often")
    assert len(read_rows(Path("often/evaluations.csv"))) == 10
    assert Path("rarely/episodes.csv").read_text() == Path("often/episodes.csv").read_text()


def test_a_budget_in_episodes(rlx):
    rlx(*TINY_CARTPOLE, "steps=null", "episodes=6", "num_envs=1", "hydra.run.dir=run")
    assert read_json("run/result.json")["episodes"] == len(read_rows(Path("run/episodes.csv"))) == 6


def test_evaluation_of_an_env_that_never_ends_is_cut(rlx):
    rlx(*toy("Endless"), "steps=80", *SMALL, "eval.max_steps=7", "hydra.run.dir=run")
    assert read_json("run/result.json")["score_mean"] == 7


EACH_ONCE = list(zip(SIMULATED, PRESETS, strict=True))


@pytest.mark.parametrize(
    ("env", "preset"), slow_but(EACH_ONCE, [*itertools.product(SIMULATED, PRESETS)])
)
def test_every_simulated_env_trains_with_every_preset(rlx, env, preset):
    require_modules_for(f"env={env}")
    brief = ("steps=48", "num_envs=1", "agent.steps_per_update=4", "eval.max_steps=2")
    once = ("eval.episodes=1", "eval.times=1", "hydra.run.dir=run")
    result = rlx(f"env={env}", *SIMULATED[env], f"agent={preset}", *SMALL, *brief, *once)
    assert result.code == 0, result.err
    assert read_json("run/result.json")["updates"] == 2


@pytest.mark.parametrize("experiment", built_in_groups()["experiment"])
def test_the_published_recipes_train(rlx, experiment):
    rlx(f"experiment={experiment}", "steps=132", *QUICK, "eval.max_steps=5", "hydra.run.dir=run")
    assert read_json("run/result.json")["updates"] > 0


@pytest.mark.parametrize("preset", slow_but(["dqn"], PRESETS))
def test_every_preset_learns_a_toy_task(rlx, preset):
    small = ("steps=3000", "agent.warmup=200", "agent.batch_size=32", "network.hidden=[32,32]")
    pace = ("agent.steps_per_update=2", "agent.gamma=0.8", "agent.target.every=30")
    scoring = ("eval.episodes=20", "eval.times=1")
    rlx(*toy("Signpost"), f"agent={preset}", *QUICK, *small, *pace, *scoring, "hydra.run.dir=run")
    result = read_json("run/result.json")
    assert result["score_mean"] == 1 and result["random_score"] < 0.7


@pytest.mark.parametrize("env", slow_but(["neon_analog"], [*SIMULATED, "neon_analog"]))
def test_every_simulated_env_trains_with_a2c(rlx, env):
    require_modules_for(f"env={env}")
    brief = ("steps=48", "num_envs=2", "eval.max_steps=2", "hydra.run.dir=run")
    assert rlx(f"env={env}", *SIMULATED.get(env, ()), *TINY_A2C, *brief).code == 0
    assert read_json("run/result.json")["updates"] == 2


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        ("Signpost", ("agent=a2c", "steps=6000", "agent.batch_size=64", "agent.gamma=0.8")),
        slow("Dial", ("agent=a2c", "steps=6000", "agent.batch_size=64")),
        slow("Dial", ("agent=ddpg", "steps=2000", "agent.warmup=200")),
        ("Dial", ("agent=td3", "steps=2000", "agent.warmup=200")),
    ],
)
def test_each_actor_critic_learns_a_toy_task(rlx, task, settings):
    scoring = ("eval.episodes=20", "eval.times=1", "network.hidden=[32,32]")
    rlx(*toy(task), *QUICK, *settings, *scoring, "hydra.run.dir=run")
    result = read_json("run/result.json")
    assert result["score_mean"] == 1 and result["random_score"] < 0.7


def test_the_gym_defaults_learn_from_pictures(rlx):
    brief = ("steps=2400", "agent.warmup=200", "agent.batch_size=32", "eval.episodes=20")
    rlx(*toy("Beacon"), *QUICK, *brief, "hydra.run.dir=run")
    assert read_json("run/result.json")["score_mean"] == 1


def test_a_run_can_start_from_the_weights_of_another(rlx, run):
    rlx(*TINY_NEON, "steps=16", "seed=9", f"init_from={run}", "hydra.run.dir=next")
    donor, weights = saved_state(run, "best.pt")["weights"], saved_state("next")["agent"]["weights"]
    for prefix in ("network.", "target.network."):
        assert all(weights[prefix + name].equal(tensor) for name, tensor in donor.items())
    assert read_rows(Path("next/training.csv"))[0]["epsilon"] < 0.1


@pytest.mark.slow
def test_runs_that_start_together_get_a_folder_each(spawn, tmp_path):
    started = [spawn(*TINY_CARTPOLE), spawn(*TINY_CARTPOLE)]
    assert [process.wait() for process in started] == [0, 0]
    assert len(list(tmp_path.glob("outputs/*/result.json"))) == 2


@pytest.mark.slow
def test_of_two_runs_that_race_for_a_folder_one_is_refused(spawn, tmp_path):
    started = [spawn(*TINY_CARTPOLE, f"seed={seed}", "hydra.run.dir=run") for seed in (0, 1)]
    outputs = [process.communicate()[0] for process in started]
    codes = [process.returncode for process in started]
    assert sorted(codes) == [0, 1]
    assert "already holds a run" in outputs[codes.index(1)]
    assert yaml.safe_load((tmp_path / "run/config.yaml").read_text())["seed"] == codes.index(0)


def test_a_terminal_gets_a_bar_that_redraws(spawn):
    reader, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    process = spawn(*TINY_CARTPOLE, stdout=terminal, stderr=terminal)
    assert process.wait() == 0
    assert re.search(r"\r100%\|.*\| 400 steps", os.read(reader, 65536).decode())


def test_importing_rlx_and_asking_for_help_load_nothing_heavy():
    code = (
        "import sys, rlx.cli.main as cli; cli.main(['--help']);"
        "print({'torch', 'hydra', 'pygame', 'numba', 'cv2'} & set(sys.modules))"
    )
    text = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert text.endswith("set()\n")
    assert all(word in text for word in ("resume RUN", "invaders_pixels", "rainbow", "neon_paper"))
    assert text.partition("Examples:")[2].count("  rlx ") == 6


def test_a_budget_shorter_than_the_usual_warm_up_still_learns(rlx):
    rlx("env=invaders", "steps=1280", *QUICK, "eval.max_steps=5", "hydra.run.dir=run")
    assert read_json("run/result.json")["updates"] > 0
