"""`eval`, `play`, `check` and `load_policy`."""

import re
from pathlib import Path

import cv2
import gymnasium as gym
import numpy as np
import pygame
import pytest

import rlx as library
from rlx.common.seeding import episode_seeds, stream
from rlx.errors import RlxError
from rlx.games.window import Window
from rlx.report.panel import Panel
from tests.browser import report_of
from tests.commands import (
    TINY_CARTPOLE,
    TINY_INVADERS,
    TINY_PPO,
    read_json,
    require_modules_for,
    slow_but,
)


def only(run, name):
    (path,) = run.glob(f"eval/*/{name}")
    return path


def test_eval_of_a_moved_run_repeats_its_final_score_with_an_interval(rlx, run):
    result = rlx("eval", run)
    saved, final = read_json(only(run, "scores.json")), read_json(run / "result.json")
    assert saved["score_mean"] == final["score_mean"] == np.mean(saved["scores"])
    low, high = saved["score_interval"]
    assert f"95% interval {low:.1f} to {high:.1f}" in result.out


@pytest.mark.parametrize(
    "change",
    slow_but(
        ["env.track=fixed"],
        ["preprocess.noise.amount=0.25", "env.track=fixed", "seed=7", "env.width=1280"],
    ),
)
def test_eval_on_a_changed_env_shows_the_change_and_leaves_the_run_alone(rlx, run, change):
    config = (run / "config.yaml").read_text()
    assert rlx("eval", run, change, "eval.episodes=4", "eval.video_seconds=2").code == 0
    assert read_json(only(run, "scores.json"))["eval_episodes"] == 4
    assert (run / "config.yaml").read_text() == config
    videos = (cv2.VideoCapture(str(path)) for path in (run / "video.webm", only(run, "video.webm")))
    assert not np.array_equal(*(video.read()[1] for video in videos))


def test_eval_takes_a_whole_other_env(rlx):
    rlx(*TINY_CARTPOLE, "hydra.run.dir=run")
    result = rlx(
        "eval", "run", "env=gym", "env.id=CartPole-v0", "eval.episodes=2", "eval.video_seconds=0.1"
    )
    assert "CartPole-v0" in result.out
    assert only(Path("run"), "video.webm").stat().st_size > 0


def test_the_video_shows_three_panels_and_plays_in_a_browser(run):
    frame = cv2.VideoCapture(str(run / "video.webm")).read()[1]
    assert all(panel.std() > 20 for panel in np.split(frame, [640, 920], axis=1))
    page = (
        "<video src=video.webm muted autoplay onerror='report(this.error.message)' "
        "onended='report([this.videoWidth, this.videoHeight, this.currentTime])'>"
    )
    assert report_of(page, run) == [1200, 360, 1]


def test_load_policy_plays_raw_gymnasium_observations_as_eval_does(rlx, run):
    rlx("eval", run, "eval.episodes=12", "eval.video_seconds=0")
    policy, env, scores = library.load_policy(run), gym.make("rlx/Neon-v0"), []
    for seed in episode_seeds(stream(0, "test"), "test", 12).tolist():
        observation, _ = env.reset(seed=seed)
        policy.reset()
        over = False
        while not over:
            action = policy(observation)
            observation, _, ended, cut, info = env.step(action)
            over = ended or cut
        scores.append(info["score"])
    assert type(action) is int
    assert scores == read_json(only(run, "scores.json"))["scores"] and any(scores)


@pytest.fixture
def shown(monkeypatch):
    """The frames that a window shows before Escape is pressed."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    frames, show = [], Window.show

    def show_and_press(window, frame):
        frames.append(frame)
        if len(frames) == 2:
            pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_ESCAPE))
        return show(window, frame)

    monkeypatch.setattr(Window, "show", show_and_press)
    return frames


def test_play_shows_an_agent(rlx, run, shown):
    assert rlx("play", run).code == 0
    assert [frame.shape for frame in shown] == [(360, 1200, 3)] * 2
    assert not np.array_equal(*shown)


def test_play_shows_the_probabilities_of_ppo(rlx, shown, monkeypatch):
    moments, draw = [], Panel.draw
    monkeypatch.setattr(Panel, "draw", lambda panel, m: moments.append(m) or draw(panel, m))
    rlx("env=invaders", *TINY_PPO, "num_envs=2", "eval.max_steps=5", "hydra.run.dir=run")
    assert rlx("play", "run").code == 0
    assert len(shown) == len(moments) == 2
    for moment in moments:
        assert "probabilit" in moment.values_name and moment.values.sum() == pytest.approx(1)
        assert moment.action == moment.values.argmax()


@pytest.mark.parametrize(("env", "size"), [("neon", (360, 640)), ("invaders", (500, 850))])
def test_play_lets_a_person_play(rlx, shown, env, size):
    assert rlx("play", f"env={env}").code == 0
    assert shown[0].shape[:2] == size


def test_play_without_a_display_says_so(spawn, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR"):
        monkeypatch.delenv(name, raising=False)
    process = spawn("play", "env=neon")
    assert "no display" in process.communicate(timeout=60)[0] and process.returncode == 1


@pytest.mark.parametrize(
    ("settings", "lines"),
    [
        ("preprocess=paper", [r"crop +uint8 \[95, 384, 3\] +[\d.]+ ms", r"int16 \[1, 90, 160\]"]),
        ("experiment=invaders_blog", [r"raw +float32 \[24\]", "23,104 parameters"]),
        ("env=atari env.id=Pong", [r"stack +uint8 \[4, 84, 84\]", "steps of 7.08 KB"]),
        ("env=gym env.id=Blackjack-v1", [r"flatten\) +float32 \[45\]"]),
    ],
)
def test_check_shows_each_step_and_the_sizes(rlx, settings, lines):
    require_modules_for(*settings.split())
    result = rlx("check", *settings.split(), "hydra.run.dir=out")
    assert all(re.search(line, result.out) for line in lines), result
    assert cv2.imread("out/check.png").std() > 0


def test_a_policy_given_other_features_says_where_its_own_are_named(rlx):
    rlx(*TINY_INVADERS, "steps=48", "eval.max_steps=5", "hydra.run.dir=run")
    policy = library.load_policy("run")
    with pytest.raises(RlxError, match=r"shape \[115\], but got \[24\].*`env` in .*config.yaml"):
        policy(gym.make("rlx/Invaders-v0").reset(seed=0)[0])
    assert policy(gym.make("rlx/Invaders-v0", observation="egocentric").reset(seed=0)[0]) < 4
