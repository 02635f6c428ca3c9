"""The part of `rlx check` that is for live games: the capture, the rate and the keys."""

import functools
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

import numpy as np

from rlx.envs.batch import FIRST_ENV, LiveEnv
from rlx.envs.screen import ScreenEnv
from rlx.errors import RlxError, Stopped
from rlx.preprocess import Chain
from rlx.screen.detectors import Detector, make_detector
from rlx.screen.key_trial import keys_matter
from rlx.screen.keys import chord
from rlx.screen.pictures import save_outlined
from rlx.screen.region import WHOLE

CAPTURES = 20
RESPONSE_SECONDS = 0.2
RECOVERY_SECONDS = 0.4
"""For a jump, say, to be over before the next trial."""
ATTEMPTS = 10


def check_live(env: LiveEnv, chain: Chain, folder: Path) -> None:
    """Takes an env that has been reset. Raises `RlxError` if its keys seem to do nothing."""
    if not isinstance(env, ScreenEnv):
        return
    game_over = make_detector(env.game_over, "env.game_over")
    try:
        _show_capture(env, game_over, folder / "capture.png")
        _measure_rate(env, game_over, chain)
        _try_keys(env, game_over)
    except Stopped:
        raise RlxError(f"Stopped by {env.safety.stop_key.upper()}.") from None
    finally:
        env.release()


def _show_capture(env: ScreenEnv, game_over: Detector, path: Path) -> None:
    frame = env.session.grab(WHOLE)
    signs = {"game_over": env.game_over, **env.signs}
    regions = {"window.region": env.window.region} | {n: s.region for n, s in signs.items()}
    save_outlined(frame, regions, path)
    print(f"Capture: the window is {frame.shape[1]}x{frame.shape[0]}; {path} shows its regions.")
    print(
        f"Game over: this frame's distance is {game_over.distance(env.session.grab):.3f}; "
        f"{game_over.threshold:g} or less ends an episode."
    )


def _measure_rate(env: ScreenEnv, game_over: Detector, chain: Chain) -> None:
    rng, seconds = np.random.default_rng(0), []
    for _ in range(CAPTURES):
        grab, start = functools.cache(env.session.grab), perf_counter()
        chain.frames([grab(env.window.region)], rng)
        game_over.sees(grab)
        seconds.append(perf_counter() - start)
        env.session.wait(0.02)
    each = float(np.median(seconds))
    print(
        f"Rate: capturing, detecting and preprocessing take {1000 * each:.1f} ms, which allows "
        f"{1 / each:.0f} steps a second without the network; the config asks for "
        f"{env.controls.rate:g}."
    )
    if each * env.controls.rate > 0.5:
        print("Warning: that is over half of each step. Shrink the window, or lower the rate.")


def _try_keys(env: ScreenEnv, game_over: Detector) -> None:
    session, region = env.session, env.window.region

    def trial(keys: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        for _ in range(ATTEMPTS):
            if game_over.sees(session.grab):
                env.reset(FIRST_ENV, FIRST_ENV)
            before, paused = session.grab(region), session.paused_seconds
            session.press(keys, env.controls.held_keys)
            session.wait(RESPONSE_SECONDS)
            after = session.grab(region)
            session.release()
            if not game_over.sees(session.grab) and session.paused_seconds == paused:
                session.wait(RECOVERY_SECONDS)
                return before, after
        raise RlxError(
            f"The game was over within {RESPONSE_SECONDS} s of {ATTEMPTS} restarts in a row. "
            "Check with `rlx calibrate` that ordinary play is not taken for the ending."
        )

    print("Keys: comparing moments with a key and without, for 10 to 30 s...", flush=True)
    actions = [chord(action) for action in env.controls.actions]
    proven, pairs, chance = keys_matter(trial, actions, np.random.default_rng())
    if not proven:
        raise RlxError(
            f"In {pairs} tries, env.controls.actions changed the picture no more than pressing "
            f"nothing did (p = {chance:.2f}). Check the keys and env.window.region; then try a "
            "longer env.controls.tap_seconds, or list the keys under env.controls.hold."
        )
    print(f"Keys: they change the game ({pairs} pairs, p = {chance:.4f}).")
