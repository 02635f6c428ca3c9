"""Every command serves A2C, PPO and TD3 as it serves DQN."""

from pathlib import Path

import cv2
import gymnasium as gym
import pytest

import rlx as library
from rlx.sweep import preflight
from tests.commands import (
    PENDULUM,
    SMALL,
    TINY_A2C,
    TINY_PPO,
    read_json,
    slow,
    wandb_records,
    wandb_summary,
)

AGENTS = {
    "a2c": (*PENDULUM, *TINY_A2C),
    "ppo": (*PENDULUM, *TINY_PPO),
    "td3": (*PENDULUM, "agent=td3", "steps=160", *SMALL),
}


@pytest.fixture(params=[slow("a2c"), "ppo", "td3"])
def settings(request):
    return AGENTS[request.param]


def test_check_train_log_evaluate_film_load_and_start_from(rlx, settings):
    assert "Network:" in rlx("check", *settings).out
    assert rlx(*settings, "wandb.mode=offline", "hydra.run.dir=run").code == 0
    score = read_json("run/result.json")["score_mean"]
    summary = wandb_summary(*wandb_records("run"))
    assert summary["score_mean"] == score and "train/loss" in summary

    assert f"Score {score:.1f}" in rlx("eval", "run", "eval.video_seconds=0.1").out
    (video,) = Path("run/eval").glob("*/video.webm")
    assert cv2.VideoCapture(str(video)).read()[1].std() > 0

    env = gym.make("Pendulum-v1")
    assert library.load_policy("run")(env.reset(seed=0)[0]) in env.action_space
    assert rlx(*settings, "init_from=run", "hydra.run.dir=next").code == 0


def test_a_search_runs_and_its_trials_compare(rlx, settings, monkeypatch):
    monkeypatch.setattr(preflight, "TIMED_SECONDS", 0)
    search = ("-m", "sweep=optuna", "sweep.trials=2", "sweep.confirm_seeds=0")
    assert "[2/2]" in rlx(*search, *settings).out
    assert "2 settings, 2 runs" in rlx("compare", "outputs").out


def test_a_search_may_choose_among_agents_none_of_which_is_the_default(rlx, monkeypatch):
    monkeypatch.setattr(preflight, "TIMED_SECONDS", 0)
    search = ("-m", "sweep=optuna", "sweep.trials=1", "sweep.confirm_seeds=0", "steps=160")
    assert "[1/1]" in rlx(*search, *PENDULUM, *SMALL, "agent=choice(td3,ddpg)").out


def test_a_q_networks_weights_are_not_taken_for_a_policys(rlx, run):
    result = rlx("env=neon", *TINY_A2C, f"init_from={run}")
    assert result.code == 1 and "The agent and its heads" in result.err


@pytest.mark.parametrize(("agent", "option"), [("a2c", "batch_size"), ("td3", "warmup")])
def test_a_budget_that_ends_before_the_first_update_is_pointed_out(rlx, agent, option):
    result = rlx(*AGENTS[agent], "steps=20", f"agent.{option}=40", "hydra.run.dir=run")
    assert f"agent.{option}=40, the run ends before it learns" in result.err
    assert read_json("run/result.json")["updates"] == 0


def test_a_run_is_not_told_to_change_its_agent(rlx, run):
    assert "the actions that it learned" in rlx("eval", run, "env=neon_analog").err
