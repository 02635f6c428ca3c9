"""`rlx play env=...` lets a person play a bundled game; `rlx play RUN` shows an agent."""

from contextlib import closing
from pathlib import Path

from rlx.cli.saved_run import parse_arguments
from rlx.config import build_env, hydra_app, python_call, saved
from rlx.config.settings import parse
from rlx.envs.batch import LiveEnv
from rlx.envs.invaders import Invaders
from rlx.errors import RlxError
from rlx.runs.folder import RunFolder


def main(argv: list[str]) -> None:
    for word in set(argv) & {"neon", "neon_analog", "invaders"}:
        if not Path(word).exists():
            raise RlxError(f"To play it yourself, write: rlx play env={word}")
    # A folder that Hydra named after its overrides has = in its name too.
    if any(not word.startswith("-") and ("=" not in word or Path(word).is_dir()) for word in argv):
        _watch(argv)
    else:
        _play(argv)


def _play(argv: list[str]) -> None:
    from rlx.envs.neon import AnalogNeonEnv, NeonEnv
    from rlx.games.invaders.play import play as play_invaders
    from rlx.games.neon.play import play as play_neon

    if any(word.startswith("agent=") for word in argv):
        raise RlxError("An agent must train first. To watch one, use `rlx play RUN`.")
    settings = parse(hydra_app.compose(argv).config)
    seed = settings.seed if any(word.startswith("seed=") for word in argv) else None
    game, arguments = build_env.env_class(settings)
    if game in (NeonEnv, AnalogNeonEnv):
        print("Steer with A and D or the arrows. Enter restarts, Escape quits.", flush=True)
        play_neon(game.rules, arguments["track"], arguments["width"], seed)
    elif game is Invaders:
        print("Move with A and D or the arrows, shoot with Space. Escape quits.", flush=True)
        play_invaders(seed)
    else:
        raise RlxError(
            "A person can play env=neon, env=neon_analog and env=invaders. "
            "To watch an agent, use `rlx play RUN`."
        )


def _watch(argv: list[str]) -> None:
    given = parse_arguments("play", argv)
    folder = RunFolder(given["run"])
    changes = python_call.command(given["overrides"], {}, given["config_dir"])
    settings = parse(saved.playing(folder, changes, trust=given["trust"]).config)

    from rlx.config import build, hardware  # late: mistakes above need not wait for torch
    from rlx.report import watch

    hardware.set_threads(1)
    with closing(build_env.make_envs(settings)) as batch, batch.watched() as envs:
        policy = build.make_policy(settings, envs, folder)
        if isinstance(envs, LiveEnv):  # a second window would take the keyboard from the game
            print(f"Playing {envs.description}. The stop hotkey or Ctrl+C ends it.", flush=True)
            for _ in watch.moments(policy, envs):
                pass
        else:
            print(f"Playing {envs.description}. Escape quits.", flush=True)
            watch.show(policy, envs)
