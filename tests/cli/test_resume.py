import os
import random
import resource
import shutil
import signal
import time
from pathlib import Path

import pytest

from rlx.training.collector import Collector
from rlx.training.evaluator import Evaluator
from tests.commands import (
    PENDULUM,
    SMALL,
    TINY_A2C,
    TINY_ANALOG,
    TINY_CARTPOLE,
    TINY_INVADERS,
    TINY_NEON,
    TINY_PPO,
    assert_same_run,
    count_lines,
    read_json,
    read_rows,
    require_modules_for,
    saved_state,
    slow,
    toy,
    wait_for,
    wandb_records,
)

LONGER = (*TINY_INVADERS, "steps=30000", "checkpoint.every_seconds=0.05")


def signal_at_call(monkeypatch, owner, method, call):
    """A real SIGINT, in the middle of the given call."""
    original, calls = getattr(owner, method), []

    def interrupted(*arguments):
        calls.append(None)
        if len(calls) == call:
            os.kill(os.getpid(), signal.SIGINT)
        return original(*arguments)

    monkeypatch.setattr(owner, method, interrupted)


@pytest.mark.parametrize(
    ("settings", "call"),
    [
        ((*TINY_NEON, "steps=400", "preprocess.noise.amount=0.01", "agent.augment.shift=2"), 37),
        ((*TINY_INVADERS, "agent=rainbow", "reward=shaped"), 333),
        slow((*TINY_CARTPOLE, "agent.target.unit=episodes", "agent.target.every=2"), 3),
        slow(("experiment=neon_paper", *SMALL, "episodes=12", "agent.steps_per_update=8"), 61),
        ((*TINY_CARTPOLE, "env.id=LunarLander-v3", "num_envs=2"), 130),
        slow((*TINY_ANALOG, "agent.prioritised=true"), 14),
        slow((*PENDULUM, *TINY_A2C), 31),
        ((*PENDULUM, *TINY_PPO), 33),
        slow(("env=gym", "env.id=CartPole-v1", *TINY_PPO), 18),
    ],
    ids=[
        "neon",
        "rainbow",
        "in the warm-up",
        "batch norm",
        "box2d",
        "td3",
        "a2c",
        "ppo",
        "discrete ppo",
    ],
)
def test_an_interrupted_run_ends_as_if_it_never_was(rlx, monkeypatch, settings, call):
    require_modules_for(*settings)
    rlx(*settings, "hydra.run.dir=whole")
    signal_at_call(monkeypatch, Collector, "step", call)
    stopped = rlx(*settings, "hydra.run.dir=cut")
    assert stopped.code == 130 and "rlx resume" in stopped.err
    assert not Path("cut/result.json").exists()
    shutil.move("cut", "déplacé ici")
    assert rlx("resume", "déplacé ici").code == 0
    assert_same_run(Path("whole"), Path("déplacé ici"))


@pytest.mark.parametrize("call", [1, slow(2), 3], ids=["periodic", "last", "final score"])
def test_an_evaluation_that_was_cut_short_is_done_again(rlx, monkeypatch, call):
    rlx(*TINY_CARTPOLE, "hydra.run.dir=whole")
    signal_at_call(monkeypatch, Evaluator, "play", call)
    assert rlx(*TINY_CARTPOLE, "hydra.run.dir=cut").code == 130
    assert rlx("resume", "cut").code == 0
    assert_same_run(Path("whole"), Path("cut"))


@pytest.mark.slow
def test_sigterm_and_kill_lose_nothing_in_the_logs_or_in_wandb(rlx, spawn):
    run, table = Path("cut"), Path("cut/training.csv")
    rlx(*LONGER, "hydra.run.dir=whole")
    process = spawn(*LONGER, "wandb.mode=offline", "hydra.run.dir=cut")
    wait_for(lambda: count_lines(table) > 20, process)
    process.terminate()
    assert process.wait() == 143
    assert f"saved at step {saved_state(run)['clock']['steps']:,}" in process.stdout.read()

    rows = count_lines(table)
    process = spawn("resume", run, "checkpoint.every_seconds=600")
    wait_for(lambda: count_lines(table) > rows + 20, process)
    process.kill()
    process.wait()
    assert rlx("resume", run).code == 0
    assert_same_run(Path("whole"), run)

    files = wandb_records(run)
    assert len({r["run"]["run_id"] for records in files for r in records if "run" in r}) == 1
    history = [r["history"] for records in files for r in records if r["type"] == "history"]
    sent = [row["item"]["env_steps"] for row in history if "train/updates" in row["item"]]
    assert sent == [row["env_steps"] for row in read_rows(table)]


def test_a_longer_budget_stretches_the_schedules(rlx):
    rlx(*TINY_CARTPOLE, "hydra.run.dir=grown")
    first = read_rows("grown/training.csv")
    assert rlx("resume", "grown", "steps=800").code == 0
    rates = [row["lr"] for row in read_rows("grown/training.csv")[len(first) :]]
    assert rates == sorted(rates, reverse=True)
    assert rates[0] > 10 * first[-1]["lr"] and rates[-1] < 2 * first[-1]["lr"]


def test_a_longer_budget_keeps_the_schedules_that_were_given(rlx):
    rlx(*TINY_CARTPOLE, "schedule.steps=400", "hydra.run.dir=grown")
    assert "larger steps=N" in rlx("resume", "grown").out
    assert rlx("resume", "grown", "steps=8e2").code == 0
    planned = ("steps=800", "schedule.steps=400")
    rlx(*TINY_CARTPOLE, *planned, "hydra.run.dir=planned")
    assert_same_run(Path("grown"), Path("planned"))
    rates = [row["lr"] for row in read_rows(Path("grown/training.csv"))]
    assert rates == sorted(rates, reverse=True) and rates[-1] == rates[len(rates) // 2]


def test_a_longer_budget_completes_the_rollout_that_the_first_one_cut(rlx):
    settings = ("env=gym", "env.id=CartPole-v1", *TINY_A2C, "agent.batch_size=48")
    rlx(*settings, "schedule.steps=400", "hydra.run.dir=grown")
    rlx("resume", "grown", "steps=800")
    rlx(*settings, "steps=800", "schedule.steps=400", "hydra.run.dir=planned")
    grown, planned = (saved_state(run)["agent"]["weights"] for run in ("grown", "planned"))
    assert all(grown[name].equal(planned[name]) for name in planned)


def test_an_env_that_cannot_be_replayed_loses_only_its_open_episodes(rlx):
    rlx(*toy("Unrepeatable"), "steps=400", "num_envs=2", *SMALL, "hydra.run.dir=run")
    episodes, written = Path("run/episodes.csv").read_text(), saved_state("run")["replay"]["ring"]
    result = rlx("resume", "run", "steps=402", "--trust")
    assert "start afresh: 2" in result.out
    assert Path("run/episodes.csv").read_text().startswith(episodes)
    assert saved_state("run")["replay"]["ring"]["written"] == written["written"] + 4


def test_a_full_disk_leaves_the_last_checkpoint(rlx, spawn):
    settings = (*TINY_NEON, "replay.capacity=1000")
    rlx(*settings, "hydra.run.dir=run")
    before = Path("run/checkpoints/last.pt").read_bytes()

    def no_room_to_grow():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before), len(before)))

    process = spawn("resume", "run", "steps=400", preexec_fn=no_room_to_grow)
    output = process.communicate()[0]
    assert process.returncode == 1 and "disk is full" in output and "Traceback" not in output
    assert Path("run/checkpoints/last.pt").read_bytes() == before
    assert not list(Path("run").rglob("*.partial"))
    assert rlx("resume", "run").code == 0
    assert read_json("run/result.json")["env_steps"] == 400


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ((*toy("Spoils"), "steps=800", *SMALL), "observation holds NaN"),
        ((*TINY_CARTPOLE, "agent.lr=1e30"), "Lower agent.lr"),
    ],
)
def test_nan_stops_the_run_and_keeps_the_last_good_checkpoint(rlx, monkeypatch, settings, cause):
    monkeypatch.setattr("rlx.training.checkpointer.TIME_SHARE", float("inf"))  # saves at once
    result = rlx(*settings, "checkpoint.every_seconds=1e-6", "hydra.run.dir=run")
    assert result.code == 1 and cause in result.err
    state = saved_state("run")
    assert state["clock"]["steps"] > 0
    assert all(tensor.isfinite().all() for tensor in state["agent"]["weights"].values())
    assert state["replay"]["ring"]["frames"]["numpy array"].isfinite().all()


def test_a_run_is_not_resumed_twice_at_once(rlx, spawn):
    process = spawn(*LONGER, "steps=1e8", "hydra.run.dir=run")
    wait_for(Path("run/checkpoints/last.pt").exists, process)
    result = rlx("resume", "run")
    assert result.code == 1 and "training now" in result.err


@pytest.mark.slow
def test_twenty_kills_at_random_moments_change_nothing(rlx, spawn):
    settings = (*TINY_NEON, "steps=24000", "agent.steps_per_update=16", "replay.capacity=3000")
    settings += ("checkpoint.every_seconds=0.01", "eval.times=10", "eval.max_steps=50")
    rlx(*settings, "hydra.run.dir=whole")
    chance, partial = random.Random(0), Path("cut/checkpoints/last.pt.partial")
    process = spawn(*settings, "hydra.run.dir=cut")
    for kill in range(20):
        while "Run folder" not in (line := process.stdout.readline()):
            assert line, "the run ended by itself"
        time.sleep(chance.uniform(0, 0.5))
        if kill % 2:  # chance alone would seldom hit the 1% of the time that goes to saving
            partial.unlink(missing_ok=True)
            deadline = time.monotonic() + 0.5
            while not partial.exists() and time.monotonic() < deadline:
                pass
        process.kill()
        assert process.wait() == -signal.SIGKILL
        assert saved_state("cut")["clock"]["steps"] < 24000
        process = spawn("resume", "cut")
    assert process.wait() == 0
    assert_same_run(Path("whole"), Path("cut"))


@pytest.mark.parametrize("number", [signal.SIGINT, slow(signal.SIGHUP)])
def test_a_run_saves_when_its_reader_has_gone_too(rlx, spawn, number):
    settings = (*LONGER, "steps=1e6", "checkpoint.every_seconds=600", "hydra.run.dir=run")
    # Under nohup it would inherit the wish to outlive its terminal.
    process = spawn(*settings, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    wait_for(lambda: count_lines(Path("run/training.csv")) > 1, process)
    process.stdout.close()
    process.send_signal(number)
    assert process.wait() == 128 + number
    steps = saved_state("run")["clock"]["steps"]
    assert steps > 0 and f"step {steps:,}" in rlx("eval", "run").out  # before any evaluation


@pytest.mark.parametrize(
    ("save", "readable"),
    [
        (lambda text: text.strip().replace("\n", "\r\n").encode("utf-8-sig"), True),
        (lambda text: text.replace(",", ";").encode(), False),
        (lambda text: text.encode("utf-16"), False),
    ],
    ids=["Notepad", "semicolons", "UTF-16"],
)
def test_a_log_that_was_saved_again_never_costs_the_run(rlx, run, save, readable):
    before = (run / "evaluations.csv").read_text()
    (run / "evaluations.csv").write_bytes(save(before))
    assert rlx("resume", run, "steps=208").code == 0
    assert (run / "evaluations.csv").read_text().startswith(before)
    assert [bak.read_bytes() for bak in run.glob("*.bak")] == [save(before)] * (not readable)


def test_an_edited_recipe_is_refused(rlx, run):
    config = run / "config.yaml"
    config.write_text(config.read_text().replace("name: adam", "name: sgd"))
    assert "agent.optimizer.name='sgd'" in rlx("resume", run, "steps=208").err
    assert (run / "result.json").exists()
