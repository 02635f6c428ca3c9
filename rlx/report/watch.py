"""Plays a policy for a spectator: into a video, or into a window."""

import itertools
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import cv2

from rlx.agents.policy import Policy
from rlx.common.seeding import episode_seeds, stream
from rlx.envs.batch import FIRST_ENV, EnvBatch
from rlx.errors import RlxError
from rlx.report.panel import Moment, Panel

SLOWEST_VIDEO = 6
"""Frames a second. A game with fewer steps than that is shown faster than life."""


def moments(policy: Policy, envs: EnvBatch) -> Iterator[Moment]:
    """Every decision of one test episode after another, and each episode's last picture."""
    envs.resize(1)
    envs.load_state_dict(policy.env_state)
    agent, rng = policy.agent, stream(policy.seed, "test")
    while True:
        envs.reset(FIRST_ENV, episode_seeds(rng, "test", 1))
        policy.reset()
        score, over = 0.0, False
        while True:
            seen = policy.see(envs.observe(FIRST_ENV))
            actions, values = agent.act(seen), agent.action_values(seen)
            values = None if values is None else values[0]
            names = agent.values_name, envs.action_names
            yield Moment(envs.render(0), seen[0], values, actions[0], score, *names)
            if over:
                break
            outcome = envs.step(FIRST_ENV, actions)
            score, over = outcome.scores[0], outcome.terminated[0] or outcome.truncated[0]


def record(policy: Policy, envs: EnvBatch, path: Path, seconds: float) -> None:
    """Write VP8 in WebM, which every browser plays and OpenCV's own wheels can encode."""
    with envs.watched() as watched:
        _record(policy, watched, path, seconds)


def _record(policy: Policy, envs: EnvBatch, path: Path, seconds: float) -> None:
    rate = max(envs.steps_per_second, SLOWEST_VIDEO)
    frames = round(seconds * rate)
    played = moments(policy, envs)
    with _muted_stderr():
        first = next(played)
        panel = Panel(first)
        writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"VP80"), rate, panel.size)
    if not writer.isOpened():
        raise RlxError(f"OpenCV cannot write {path}. To go without, add eval.video_seconds=0.")

    def write(moment: Moment) -> None:
        writer.write(cv2.cvtColor(panel.draw(moment), cv2.COLOR_RGB2BGR))

    try:
        with ThreadPoolExecutor(1) as encoder:  # draws while the next step is played
            writing = encoder.submit(write, first)
            for moment in itertools.islice(played, max(0, frames - 1)):
                writing.result()
                writing = encoder.submit(write, moment)
            writing.result()
    finally:
        writer.release()


def show(policy: Policy, envs: EnvBatch) -> None:
    """Play in a window at the game's own pace, until the window is closed."""
    from rlx.games.window import Window  # late, as it brings in pygame

    played = moments(policy, envs)
    first = next(played)
    panel = Panel(first)
    with Window("rlx agent", panel.size, envs.steps_per_second) as window:
        for moment in itertools.chain([first], played):
            if not window.poll():
                return
            window.show(panel.draw(moment))


@contextmanager
def _muted_stderr() -> Iterator[None]:
    """SDL complains of a missing display, and OpenCV of the codec's tag. Both then work."""
    sys.stderr.flush()
    saved = os.dup(2)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
