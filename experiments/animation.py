"""Makes the README's animation from three trained runs.

python experiments/animation.py NEON_RUN INVADERS_RUN NEON_ANALOG_RUN
"""

import copy
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import gymnasium as gym
import numpy as np
from PIL import Image

import rlx
from rlx.games.neon.drawing import draw

OUT = Path(__file__).parent.parent / "docs" / "images" / "agents.gif"
HEIGHT, FRAMES, SKIPPED = 162, 100, 90
FRAMES_PER_SECOND = 15
"""Invaders' own pace. Neon takes a step a third of a second, so it is drawn five times in each."""


def neon(run: str, name: str) -> Iterator[np.ndarray]:
    policy, env = rlx.load_policy(run), gym.make(name).unwrapped
    observation, _ = env.reset(seed=0)
    while True:
        action, shown = policy(observation), copy.deepcopy(env.game)
        observation, *_ = env.step(action)
        shown.steer(np.asarray(action).item())
        interval = (env.game.time - shown.time) / 5
        for _ in range(5):
            yield draw(shown, env.width)
            shown.advance(interval)


def invaders(run: str) -> Iterator[np.ndarray]:
    policy = rlx.load_policy(run)
    env = gym.make("rlx/Invaders-v0", observation="egocentric", render_mode="rgb_array")
    observation, _ = env.reset(seed=0)
    while True:
        yield env.render()
        observation, *_ = env.step(policy(observation))


def labelled(picture: np.ndarray, label: str) -> np.ndarray:
    width = round(picture.shape[1] * HEIGHT / picture.shape[0])
    small = cv2.resize(picture, (width, HEIGHT), interpolation=cv2.INTER_AREA)
    small = cv2.copyMakeBorder(small, 0, 22, 2, 2, cv2.BORDER_CONSTANT, value=(18, 18, 28))
    font, colour = cv2.FONT_HERSHEY_SIMPLEX, (220, 220, 230)
    return cv2.putText(small, label, (6, HEIGHT + 15), font, 0.42, colour, 1, cv2.LINE_AA)


def main(neon_run: str, invaders_run: str, analog_run: str) -> None:
    games = {
        "Neon: DQN, from pixels": neon(neon_run, "rlx/Neon-v0"),
        "Invaders: DQN, from features": invaders(invaders_run),
        "Analog Neon: TD3, from pixels": neon(analog_run, "rlx/NeonAnalog-v0"),
    }
    moments = itertools.islice(zip(*games.values(), strict=True), SKIPPED, SKIPPED + FRAMES)
    strips = (np.hstack([*map(labelled, shown, games, strict=True)]) for shown in moments)
    frames = map(Image.fromarray, strips)
    first, *rest = (frame.quantize(64, Image.Quantize.FASTOCTREE) for frame in frames)
    first.save(OUT, save_all=True, append_images=rest, duration=1000 / FRAMES_PER_SECOND, loop=0)


if __name__ == "__main__":
    main(*sys.argv[1:])
