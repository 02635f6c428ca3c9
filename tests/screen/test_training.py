"""Whole runs on the toy game: the actor's process beside the learner."""

import ctypes
import os
import shlex
import signal
import statistics
from itertools import pairwise
from pathlib import Path

import psutil
import pytest
import yaml

from rlx.agents.dqn import DQN
from tests.commands import count_lines, read_json, read_rows, saved_state, slow, wait_for
from tests.screen.toy import describe, eventually, is_down, person_holding

BRIEF = ("agent.warmup=8", "agent.batch_size=8", "eval.episodes=1", "wandb.mode=disabled")


def described(actions):
    env = describe(controls={"actions": actions, "hold": ["left"] * ("left" in actions)})
    config = {"defaults": ["/live_game"], "env": {"_target_": "rlx.envs.screen.ScreenEnv", **env}}
    Path("conf/env").mkdir(parents=True)
    Path("conf/env/toy.yaml").write_text("# @package _global_\n" + yaml.dump(config))
    return "--config-dir", "conf", "env=toy", *BRIEF, "hydra.run.dir=run"


def hold_the_interpreter_until_more_keys(game, count):
    """No thread of this process runs until the game has logged them. False if they never come."""
    goal = sum(key in ("a", "c") for key in game.seen("down")) + count
    logged = f"$(grep -c ' down [ac]$' {shlex.quote(str(game.log))})"
    wait = f"until [ {logged} -ge {goal} ]; do sleep 0.05; done"
    command = shlex.join(["timeout", "60", "sh", "-c", wait])
    return ctypes.PyDLL(None).system(command.encode()) == 0  # unlike CDLL, it keeps the lock


def test_a_run_learns_between_steps_and_a_stalled_learner_delays_no_key(rlx, toy, monkeypatch):
    game = toy("--moves", 8)
    step, stalls = DQN.training_step, []

    def stalling(agent, iteration):
        if iteration.clock.steps and not stalls:  # as a big save may, here through a whole episode
            stalls.append(hold_the_interpreter_until_more_keys(game, 12))
        step(agent, iteration)

    monkeypatch.setattr(DQN, "training_step", stalling)
    settings = "+env.restart.while_running=[r]", "steps=40", "agent.steps_per_update=0.5"
    result = rlx(*described(["a", "c"]), *settings)
    assert result.code == 0, result.err
    assert stalls == [True]
    scores = read_json("run/result.json")
    assert scores["env_steps"] == 40 and 0 < scores["updates"] <= 64
    assert scores["score_mean"] > 5
    assert read_rows(Path("run/training.csv"))[-1]["latency_ms"] > 0

    # However slowly the keys came, the reported rate is the one that the game saw.
    keys = [(at, key) for at, what, key in game.entries() if what == "down"]
    gaps = [b - a for (a, one), (b, other) in pairwise(keys) if {one, other} <= {"a", "c"}]
    assert scores["steps_per_second"] == pytest.approx(1000 / statistics.fmean(gaps), rel=0.25)
    assert scores["steps_per_second"] < 11

    assert "presses keys" in rlx("resume", "run", "steps=50").err
    assert "presses keys" in rlx("eval", "run").err


@pytest.mark.parametrize("how", ["hotkey", slow("SIGINT"), slow("SIGTERM"), slow("closed game")])
def test_every_way_of_stopping_saves_the_run_and_releases_the_keys(rlx, spawn, toy, how):
    game = toy("--state", "play")
    settings = "+env.restart.while_running=[r]", "steps=1000"  # a row of the log every five
    process = spawn(*described(["left", "left+a"]), *settings, start_new_session=True)
    wait_for(lambda: count_lines(Path("run/training.csv")) > 1 and is_down("left"), process)
    if how == "hotkey":
        with person_holding("f8"):
            process.wait(60)
    elif how == "closed game":
        game.close()
    else:
        os.killpg(process.pid, getattr(signal, how))  # as a terminal or a scheduler sends it
    output = process.communicate(timeout=60)[0]
    assert process.returncode == {"SIGTERM": 143, "closed game": 1}.get(how, 130), output
    assert "rlx resume" in output and "Traceback" not in output
    assert not is_down("left")
    state = saved_state("run")
    assert state["replay"]["ring"]["written"] > state["clock"]["steps"] >= 5


@pytest.mark.slow
def test_a_killed_learner_leaves_no_actor_and_the_run_resumes(rlx, spawn, toy):
    game = toy("--life", 1)
    process = spawn(*described(["left", "left+a"]), "steps=400", "checkpoint.every_seconds=0.01")
    wait_for(lambda: count_lines(Path("run/episodes.csv")) > 2, process)
    children = psutil.Process(process.pid).children()
    process.kill()

    def gone(child):
        return not child.is_running() or child.status() == psutil.STATUS_ZOMBIE

    eventually(lambda: all(map(gone, children)))
    assert not is_down("left") and game.seen("crashed")
    steps = saved_state("run")["clock"]["steps"] + 15
    assert rlx("resume", "run", "--trust", f"steps={steps}").code == 0
    episodes = [row["episode"] for row in read_rows(Path("run/episodes.csv"))]
    assert read_json("run/result.json")["env_steps"] == steps
    assert episodes == list(range(1, len(episodes) + 1))
