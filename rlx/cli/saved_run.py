"""The arguments of the commands that take a run folder."""

import argparse
from typing import NamedTuple

from rlx.config.saved import load_config
from rlx.config.settings import Settings, parse
from rlx.config.tree import key_of
from rlx.errors import RlxError
from rlx.runs.folder import RunFolder

TRAINING_ONLY = ("steps", "episodes", "schedule", "num_envs", "replay", "agent", "reward")


class RunArguments(NamedTuple):
    folder: RunFolder
    changes: list[str]
    trust: bool


def parse_arguments(command: str, argv: list[str]) -> RunArguments:
    parser = argparse.ArgumentParser(prog=f"rlx {command}", add_help=False)
    parser.add_argument("run", metavar="RUN")
    parser.add_argument("overrides", nargs="*", default=[])
    parser.add_argument("--trust", action="store_true")
    parser.add_argument("--config-dir", "-cd", metavar="DIR")
    given = parser.parse_intermixed_args(argv)
    flags = [f"--config-dir={given.config_dir}"] if given.config_dir else []
    return RunArguments(RunFolder(given.run), [*given.overrides, *flags], given.trust)


def playing_settings(saved: RunArguments) -> Settings:
    """The run's settings with the user's changes, on whatever device this machine has."""
    for key in map(key_of, saved.changes):
        if key.partition(".")[0] in TRAINING_ONLY:
            raise RlxError(
                f"{key} matters only in training. Here you can change env.*, preprocess.*, seed, "
                "and eval.* such as eval.episodes."
            )
    return parse(load_config(saved.folder, ["device=auto", *saved.changes], trust=saved.trust))
