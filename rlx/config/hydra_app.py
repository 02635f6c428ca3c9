"""Runs Hydra on a command line, or composes one config from it."""

import argparse
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from rlx.common import tree
from rlx.config import overrides, sources, tuned
from rlx.config.groups import built_in_groups
from rlx.config.job import Job
from rlx.config.sweeper import Launcher
from rlx.errors import RlxError, needs_extra, suggest

ALLOWED_TARGETS = ("hydra_plugins.*",)
"""What Hydra itself may build from a config. rlx builds its own parts, and checks their classes."""
_composing = threading.RLock()  # Hydra keeps its state in globals


class Command(NamedTuple):
    """A command line in Hydra's terms."""

    overrides: list[str]
    config_dir: Path | None = None
    config_name: str = "config"
    flags: tuple[str, ...] = ()  # Hydra's others, such as -m

    @property
    def parsed(self) -> list[Override]:
        return [overrides.parse(line) for line in self.overrides]

    def having(self, lines: Sequence[str]) -> Command:
        """With these overrides in place of its own."""
        return self._replace(overrides=list(lines))


def parse_command(argv: Sequence[str]) -> Command:
    parser = argparse.ArgumentParser(prog="rlx", add_help=False, allow_abbrev=False)
    parser.add_argument("--config-dir", "-cd", type=Path)
    parser.add_argument("--config-name", "-cn", default="config")
    known, rest = parser.parse_known_args(argv)
    lines, flags = [], []
    for previous, word in zip(["", *rest], rest, strict=False):
        follows_flag = previous.startswith("-") and previous not in ("-m", "--multirun")
        if not word.startswith("-") and ("=" in word or word.startswith("~")):
            lines.append(overrides.quote(word))
        elif word.startswith("-") or follows_flag:
            flags.append(word)
        else:
            raise RlxError(f"'{word}' is not a setting. Write key=value, with no spaces around =.")
    for group in built_in_groups():
        if f"{group}=null" in lines:
            other = "preprocess=none" if group == "preprocess" else "one of its choices"
            raise RlxError(f"{group}=null is not a choice. Leave it out, or write {other}.")
    return Command(lines, known.config_dir, known.config_name, tuple(flags))


def compose(command: Command | Sequence[str], *, allow_tuned: bool = False) -> Job:
    """The one config that a command describes. Makes no run folder."""
    if not isinstance(command, Command):
        command = parse_command(command)
    config, files = _compose(command)
    job = replace(Job.of(config, config.hydra), user_files=files)
    if not allow_tuned:  # a search that is stored needs none of the file's values
        tuned.require_none(job.template, files)
    return job


def run_dir(command: Command) -> str:
    return _compose(command)[0].hydra.run.dir


def choices(command: Command) -> dict[str, str | None]:
    """Each group's option, which a YAML file may have chosen. A swept group has its default."""
    groups = {*built_in_groups(), "hydra/launcher", "hydra.searchpath"}
    single = [o for o in command.parsed if not o.is_sweep_override()]
    lines = [str(o.input_line) for o in single if o.key_or_group in groups]
    return dict(_compose(command.having(lines))[0].hydra.runtime.choices)


def _compose(command: Command) -> tuple[DictConfig, dict[str, Any]]:
    with _composing, _reading(command) as reading:
        state = GlobalHydra.instance()
        outer, state.hydra = state.hydra, None  # rlx's own, or that of a program that calls rlx
        try:
            hydra.initialize_config_module("rlx_conf", "rlx")
            config = hydra.compose(command.config_name, command.overrides, return_hydra_config=True)
        finally:
            state.hydra = outer
        return config, reading.settings


class Placement(NamedTuple):
    """Where Hydra has put a job."""

    folder: Path
    grid: Path | None = None  # the folder of the grid that it belongs to
    launcher: str = "basic"


@dataclass
class _Tasks:
    """Hydra's task function. The search's sweeper calls `search` in its place."""

    each_job: Callable[[Job, Placement], object]
    search: Callable[[Launcher], None] | None
    files: dict[str, Any]
    mistake: Exception | None = None

    def __call__(self, config: DictConfig) -> object:
        node = HydraConfig.get()
        place = Placement(folder := Path(node.runtime.output_dir))
        if node.mode == RunMode.MULTIRUN:
            place = Placement(folder, Path(node.sweep.dir), node.runtime.choices["hydra/launcher"])
        try:
            job = Job.of(config, node)
            tuned.require_none(job.template, self.files)
            return self.each_job(job, place)
        except Exception as error:
            if node.mode == RunMode.MULTIRUN:
                raise  # Hydra says which job it was
            self.mistake = error
            return None
        finally:
            if not any(line.startswith("hydra.run.dir") for line in node.overrides.hydra):
                with suppress(OSError):
                    folder.rmdir()  # a folder that rlx named goes again if it stayed empty


def run(
    command: Command,
    each_job: Callable[[Job, Placement], object],
    search: Callable[[Launcher], None] | None = None,
) -> None:
    """Call `each_job` with the command's config, or with each of a grid's; or else `search`."""
    saved = sys.argv
    # Hydra reads `sys.argv`, and raises its errors only if told to through the environment.
    sys.argv, os.environ["HYDRA_FULL_ERROR"] = ["rlx", *command.overrides, *command.flags], "1"
    try:
        with _reading(command) as reading:
            tasks = _Tasks(each_job, search, reading.settings)
            root = "pkg://rlx_conf", command.config_name
            hydra.main(*root, execution_whitelist=ALLOWED_TARGETS)(tasks)()
    finally:
        sys.argv = saved
    if tasks.mistake:
        raise tasks.mistake


@contextmanager
def _reading(command: Command) -> Iterator[sources.Reading]:
    """With the user's folder on the search path, and Hydra's errors as short messages."""
    try:
        with sources.reading(command.config_dir) as reading:
            yield reading
    except (HydraException, OmegaConfBaseException) as error:
        raise _explain(error, command) from error


def _explain(error: Exception, command: Command) -> RlxError:
    """Hydra's error as a short message with a remedy."""
    for line in command.overrides:
        overrides.parse(line)  # raises if the syntax is the trouble
    text = str(error).strip() or str(error.__cause__)
    if isinstance(error, MissingConfigException) and error.options:
        return _unknown_choice(str(error.missing_cfg_file), list(error.options))
    if misspelt := re.match(r"Could not override '([^']+)'\.\s+To append", text):
        if misspelt[1] == "env.id":
            return RlxError("env.id needs env=gym, or env=atari for an Atari game.")
        groups = built_in_groups()
        choices = [s for s in command.overrides if re.fullmatch(rf"({'|'.join(groups)})=\w+", s)]
        known = dict(tree.nodes(compose(command.having(choices), allow_tuned=True).template))
        return overrides.unknown_key(misspelt[1], {*known, *groups, *overrides.FOLDER_KEYS})
    if "Ambiguous value" in text:
        return RlxError(
            f"{text.splitlines()[0]}. A comma makes a list: to run each value in turn, add -m. "
            "Write one number as 10000 or 0.001."
        )
    if "does not support sweep type" in text:
        return RlxError("A grid needs a list of values. To search an interval, add sweep=optuna.")
    text = re.split(r"\n\s*(?:Config search path|object_type|See https)", text)[0]
    return RlxError(" ".join(text.split()))


def _unknown_choice(path: str, options: list[str]) -> RlxError:
    group, _, name = path.rpartition("/")
    if name.startswith("submitit"):
        return RlxError(f"{name} {needs_extra('slurm')}")
    if group == "env" and re.search(r"-v\d+$", name):
        return RlxError(f"There is no env={name}. For Gymnasium's, write env=gym env.id={name}.")
    return RlxError(f"There is no {group}={name}. {suggest(name, options)}")
