"""Runs Hydra on a list of arguments, and turns its complaints into short messages."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import hydra
from hydra._internal.hydra import Hydra
from hydra._internal.sources_registry import SourcesRegistry
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Override
from hydra.core.plugins import Plugins
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from hydra_plugins.rlx_sweeper import OptunaSweeper
from rlx.config import complaints, overrides, resolvers, sources
from rlx.config.groups import built_in_groups
from rlx.config.job import Job
from rlx.errors import RlxError


def run(task: Callable[[DictConfig], Any], argv: Sequence[str]) -> None:
    """Call `task` with each config that the arguments describe: one, or several with `-m`."""
    settings, flags = _split(argv)
    mistakes: list[RlxError] = []

    def job(config: DictConfig) -> Any:
        try:
            return task(config)
        except RlxError as error:
            if HydraConfig.get().mode == RunMode.MULTIRUN:
                raise  # Hydra says which job it was
            return mistakes.append(error)

    saved = sys.argv
    # Hydra reads `sys.argv`, and raises its errors only if told to through the environment.
    sys.argv, os.environ["HYDRA_FULL_ERROR"] = ["rlx", *settings, *flags], "1"
    try:
        with _hydra_ready(argv):
            hydra.main("pkg://rlx_conf", "config", version_base="1.3")(job)()
    finally:
        sys.argv = saved
    if mistakes:
        raise mistakes[0]


def compose(argv: Sequence[str]) -> dict[str, Any]:
    """The one config that the arguments describe, resolved. Makes no run folder."""
    if names_another_root(argv):
        raise RlxError("This command does not take --config-name. Give the settings as overrides.")
    with _hydra_ready(argv):
        config = _compose(_split(argv)[0], config_dir(argv))
        return Job.of(config, config.hydra).config


def choices(argv: Sequence[str]) -> dict[str, str | None]:
    """Each group's option, which a YAML file may have chosen. A swept group has its default."""
    groups = {*built_in_groups(), "hydra/launcher", "hydra.searchpath"}
    single = [o for o in parsed_settings(argv) if not o.is_sweep_override()]
    lines = [str(o.input_line) for o in single if o.key_or_group in groups]
    with _hydra_ready(argv):
        config = _compose(lines, config_dir(argv), _flags(argv).config_name or "config")
        return dict(config.hydra.runtime.choices)


def recompose(lines: Sequence[str]) -> Job:
    """Another config from the same files, while Hydra runs."""
    config = hydra.compose("config", list(lines), return_hydra_config=True)
    return Job.of(config, config.hydra)


@contextmanager
def job_folder() -> Iterator[Path]:
    """The folder that Hydra made for this job. One that rlx named goes again if it stays empty."""
    job = HydraConfig.get()
    folder = Path(job.runtime.output_dir)
    try:
        yield folder
    finally:
        if not any(line.startswith("hydra.run.dir") for line in job.overrides.hydra):
            with suppress(OSError):
                folder.rmdir()


def launcher(hydra_node: Any) -> str:
    is_multirun = hydra_node.mode == RunMode.MULTIRUN
    return hydra_node.runtime.choices["hydra/launcher"] if is_multirun else "basic"


def names_another_root(argv: Sequence[str]) -> bool:
    return _flags(argv).config_name is not None


def parsed_settings(argv: Sequence[str]) -> list[Override]:
    return [overrides.parse(line) for line in _split(argv)[0]]


def config_dir(argv: Sequence[str]) -> Path | None:
    return _flags(argv).config_dir


def _flags(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="rlx", add_help=False, allow_abbrev=False)
    parser.add_argument("--config-dir", "-cd", type=Path)
    parser.add_argument("--config-name", "-cn")
    return parser.parse_known_args(argv)[0]


def _split(argv: Sequence[str]) -> tuple[list[str], list[str]]:
    """The overrides, and the flags with their values: Hydra wants them apart."""
    settings, flags = [], []
    for previous, word in zip(["", *argv], argv, strict=False):
        is_value = previous in ("--config-dir", "-cd")
        if not is_value and not word.startswith("-") and ("=" in word or word.startswith("~")):
            settings.append(overrides.quote(word))
        elif word.startswith("-") or (
            previous.startswith("-") and previous not in ("-m", "--multirun")
        ):
            flags.append(word)
        else:
            raise RlxError(f"'{word}' is not a setting. Write key=value, with no spaces around =.")
    for group in built_in_groups():
        if f"{group}=null" in settings:
            other = "preprocess=none" if group == "preprocess" else "one of its choices"
            raise RlxError(f"{group}=null is not a choice. Leave it out, or write {other}.")
    return settings, flags


def _compose(settings: Sequence[str], folder: Path | None, root: str = "config") -> DictConfig:
    """With the folder where `--config-dir` puts it, so that it may hold the root config too."""
    with hydra.initialize_config_module("rlx_conf", version_base="1.3"):
        if folder is not None:
            path = GlobalHydra.instance().config_loader().get_search_path()
            path.prepend("command-line", f"file://{folder.resolve()}", SearchPathQuery("schema"))
            GlobalHydra.instance().clear()
            Hydra.create_main_hydra2("rlx", path)
        return hydra.compose(root, list(settings), return_hydra_config=True)


@contextmanager
def _hydra_ready(argv: Sequence[str]) -> Iterator[None]:
    Plugins.instance().register(OptunaSweeper)  # an editable install hides it from Hydra's scan
    SourcesRegistry.instance().types["file"] = sources.FileConfigSource
    resolvers.register()
    if (folder := config_dir(argv)) is not None:
        sources.require_usable(folder)
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:

        def plain(choices: list[str]) -> Any:
            return OmegaConf.to_container(_compose(choices, folder))

        raise complaints.translate(error, _split(argv)[0], plain) from error
