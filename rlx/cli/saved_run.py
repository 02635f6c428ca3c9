"""The arguments of the commands that take a run folder."""

import argparse
from pathlib import Path
from typing import NamedTuple

from rlx.config import hydra_app, overrides
from rlx.config.job import Job
from rlx.config.saved import load_job
from rlx.errors import RlxError
from rlx.runs.folder import RunFolder
from rlx.runs.roles import Role, role


class RunArguments(NamedTuple):
    folder: RunFolder
    changes: hydra_app.Command
    trust: bool


def parse_arguments(command: str, argv: list[str]) -> RunArguments:
    parser = argparse.ArgumentParser(prog=f"rlx {command}", add_help=False)
    parser.add_argument("run", metavar="RUN")
    parser.add_argument("overrides", nargs="*", default=[])
    parser.add_argument("--trust", action="store_true")
    parser.add_argument("--config-dir", "-cd", metavar="DIR", type=Path)
    given = parser.parse_intermixed_args(argv)
    changes = hydra_app.Command([*map(overrides.quote, given.overrides)], given.config_dir)
    return RunArguments(RunFolder(given.run), changes, given.trust)


def playing_job(saved: RunArguments) -> Job:
    """The run's settings with the user's changes, on whatever device this machine has."""
    for key in (override.key_or_group for override in saved.changes.parsed):
        if role(key) not in Role.PLAYING and key.partition(".")[0] in saved.folder.read_config():
            raise RlxError(
                f"{key} matters only in training. Here you can change env.*, preprocess.*, seed, "
                "and eval.* such as eval.episodes."
            )
    changes = saved.changes.having(["device=auto", *saved.changes.overrides])
    return load_job(saved.folder, changes, trust=saved.trust)
