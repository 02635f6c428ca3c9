"""Holds `env=neon_screen`'s game-over detector against the game's own state.

python experiments/live/detector.py recorded
python experiments/live/display.py -- python experiments/live/detector.py live
"""

import argparse
import dataclasses
import functools
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from rlx.config import build_env, hydra_app
from rlx.config.settings import parse
from rlx.envs.batch import FIRST_ENV
from rlx.envs.neon import NeonEnv
from rlx.envs.screen import ScreenEnv
from rlx.games.neon import play
from rlx.preprocess import SaltAndPepper
from rlx.screen.detectors import make_detector
from rlx.screen.region import Region

NOISE = 0, 0.004, 0.01, 0.1, 0.25


def screen_env() -> ScreenEnv:
    job = hydra_app.compose(["env=neon_screen", "+env.safety.countdown=0"])
    env = build_env.make_envs(parse(job.config))
    assert isinstance(env, ScreenEnv)
    return env


def recorded(endings: int) -> None:
    """Every frame of so many random episodes, each with fresh noise at every level."""
    detector = make_detector(screen_env().game_over, "env.game_over")
    game, rng = NeonEnv(), np.random.default_rng(0)
    rows, crashes = [], []
    for seed in range(endings):
        frame, crashed = game.reset(seed=seed)[0], False
        while True:
            noisy = (SaltAndPepper(amount)(frame, rng) for amount in NOISE)
            rows.append([detector.distance(functools.partial(Region.cut, frame=f)) for f in noisy])
            crashes.append(crashed)
            if crashed:
                break
            frame, _, crashed, _, _ = game.step(rng.integers(3))
    distances, over = np.array(rows), np.array(crashes)
    print("noise,endings,found,play_frames,false_endings,farthest_ending,nearest_play")
    for amount, column in zip(NOISE, distances.T, strict=True):
        seen = column <= detector.threshold
        print(
            f"{amount},{over.sum()},{seen[over].sum()},{(~over).sum()},{seen[~over].sum()},"
            f"{column[over].max():.3f},{column[~over].min():.3f}"
        )


def live(endings: int) -> None:
    """Plays at random in a real window. The game notes its crashes in a file, for this alone."""
    env, rng = screen_env(), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder, closing(env):
        log = Path(folder, "crashes")
        command = "{python}", __file__, "game", "--log", str(log)
        env.launch = dataclasses.replace(env.launch, command=command)
        agreed, delays, steps = 0, [], 0
        for _ in range(endings):
            env.reset(FIRST_ENV, FIRST_ENV)
            before, ended = len(log.read_text().split()), False
            while not ended:
                ended = env.step(FIRST_ENV, rng.integers(3, size=1)).terminated[0]
                steps += 1
            noticed, crashes = time.monotonic(), log.read_text().split()[before:]
            if len(crashes) == 1:
                agreed += 1
                delays.append(1000 * (noticed - float(crashes[0])))
        print(f"{agreed} of {endings} endings agree with the game, over {steps} steps.")
        print(f"Noticed after {np.median(delays):.0f} ms (median), {max(delays):.0f} ms at most.")
        print(env.timing())


def logging_game(log: Path) -> None:
    class Logged(play.Neon):
        def advance(self, seconds: float) -> None:
            running = not self.crashed
            super().advance(seconds)
            if running and self.crashed:
                with log.open("a") as file:
                    print(time.monotonic(), file=file)

    play.Neon = Logged
    play.play(play.Neon, "random", 640, seed=0, show_score=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["recorded", "live", "game"])
    parser.add_argument("--endings", type=int)
    parser.add_argument("--log", type=Path, help="for `game`, which `live` starts")
    arguments = parser.parse_args()
    if arguments.part == "recorded":
        recorded(arguments.endings or 200)
    elif arguments.part == "live":
        live(arguments.endings or 20)
    else:
        logging_game(arguments.log)
