"""Hydra plugins that read the YAML files in a user's own config folder.

Hydra's own reader silently misses a `# @package` header behind a byte-order mark, a comment or
`---`. This one does not, and it explains the usual mistakes with the file's name.
"""

import builtins
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.object_type import ObjectType
from hydra.plugins.config_source import ConfigResult, ConfigSource
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from rlx.config.groups import FOLDER, built_in_files, built_in_groups
from rlx.errors import RlxError, suggest
from rlx.runs.migrate import migrate_best_config

GLOBAL = "_global_"
HPARAMS = "hparams/"


@dataclass
class Reading:
    """The user's folder, while a command composes configs from it."""

    folder: Path | None
    settings: dict[str, Any] = field(default_factory=dict)
    """What each file that was read sets, by the file's name."""


_reading: ContextVar[Reading] = ContextVar("reading")


@contextmanager
def reading(folder: Path | None) -> Iterator[Reading]:
    """A Hydra that is started in this block has the folder on its search path."""
    if folder is not None:
        _require_usable(folder)
    with _reading.set(state := Reading(folder)):
        yield state


class UserSearchPath(SearchPathPlugin):
    """Every Hydra program loads this plugin, so it does nothing outside `reading`."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if (state := _reading.get(None)) and state.folder is not None:
            search_path.append("command-line", f"{UserFolder.scheme()}://{state.folder.resolve()}")


class UserFolder(ConfigSource):
    @staticmethod
    def scheme() -> str:
        return "rlx"

    def available(self) -> bool:
        return self.is_group("")

    def is_group(self, config_path: str) -> bool:
        return Path(self.path, config_path).is_dir()

    def is_config(self, config_path: str) -> bool:
        file = self._file(config_path)
        if not file.exists() and (other := file.with_suffix(".yml")).exists():
            raise RlxError(f"Hydra reads only .yaml files. Rename {other} to {file.name}.")
        return file.is_file() or self._inline_hparams(config_path) is not None

    def list(self, config_path: str, results_filter: ObjectType | None) -> builtins.list[str]:
        items = [*Path(self.path, config_path).iterdir()]
        groups = [item.name for item in items if item.is_dir() and item.name != "__pycache__"]
        configs = [item.stem for item in items if item.suffix == ".yaml"]
        kinds = {ObjectType.GROUP: groups, ObjectType.CONFIG: configs, None: groups + configs}
        return sorted(kinds[results_filter])

    def load_config(self, config_path: str) -> ConfigResult:
        file, group = self._file(config_path), config_path.rpartition("/")[0]
        inline = None if file.is_file() else self._inline_hparams(config_path)
        content, package = (inline, None) if inline else _read(file)
        self._require_no_cycle(config_path, ())
        _require_package(file, group, content, package)
        if not group:
            content = migrate_best_config(content, file)
        if "hparams" in content:
            self._require_known_agents(file, group, content.pop("hparams"))
        if state := _reading.get(None):
            section = "agent" if group.startswith(HPARAMS) else group
            state.settings[config_path] = content if package or not group else {section: content}
        config = OmegaConf.create(content)
        return ConfigResult(self.provider, self.full_path(), config, {"package": package})

    def _inline_hparams(self, config_path: str) -> dict[str, Any] | None:
        """`hparams/AGENT/ENV`, from the env's own file: its `hparams:`, over its parents'."""
        group, _, name = config_path.removesuffix(".yaml").rpartition("/")
        files = [path for path in (f"env/{name}", name) if self._file(path).is_file()]
        if not (group.startswith(HPARAMS) and files):
            return None
        self._require_no_cycle(files[0], ())
        content = _read(self._file(files[0]))[0]
        names = [parent.removeprefix("env/") for parent in _parents(files[0], content)]
        paths = [f"{group}/{name}" for name in names if "/" not in name]
        inherited = [p for p in paths if f"{p}.yaml" in built_in_files() or self.is_config(p)]
        own = content.get("hparams")
        own = own.get(group.removeprefix(HPARAMS)) if isinstance(own, dict) else None
        defaults = [*(path.rpartition("/")[2] for path in inherited), "_self_"]
        return {"defaults": defaults} | (own if isinstance(own, dict) else {})

    def _require_known_agents(self, file: Path, group: str, hparams: Any) -> None:
        """Any other section would silently do nothing."""
        files = [*FOLDER.glob("agent/*.yaml"), *Path(self.path).glob("agent/*.yaml")]
        agents = re.findall(r"/hparams/(\w+)@", str([_read(path)[0] for path in files]))
        if group not in ("env", ""):
            raise RlxError(f"{file} has `hparams:`, which is for envs. Write `agent:` here.")
        for name, section in hparams.items() if isinstance(hparams, dict) else [(hparams, None)]:
            if name not in agents or not isinstance(section, dict):
                raise RlxError(
                    f"In {file}, `hparams:` needs a section for each kind of agent, such as "
                    f"`dqn: {{lr: 1e-3}}`, but has '{name}'. {suggest(str(name), agents)}"
                )
            if group == "env" and (twin := self._file(f"{HPARAMS}{name}/{file.stem}")).exists():
                raise RlxError(f"Both {file} and {twin} have its hyperparameters. Keep one.")

    def _file(self, config_path: str) -> Path:
        if config_path.endswith(".yml"):
            raise RlxError(f"Hydra reads only .yaml files. Rename {config_path} to end in .yaml.")
        return Path(self.path, config_path.removesuffix(".yaml") + ".yaml")

    def _require_no_cycle(self, config_path: str, chain: tuple[Path, ...]) -> None:
        file = self._file(config_path)
        if file in chain:
            names = " -> ".join(step.name for step in (*chain, file))
            raise RlxError(f"{file} builds on itself ({names}). Take it out of `defaults`.")
        if file.is_file():
            for parent in _parents(config_path, _read(file)[0]):
                self._require_no_cycle(parent, (*chain, file))


def _read(file: Path) -> tuple[dict[str, Any], str | None]:
    """The file's content, and the package that its header names."""
    try:
        text = file.read_text(encoding="utf-8-sig")
        content: Any = OmegaConf.to_container(OmegaConf.create(text))  # which limits aliases
    except UnicodeDecodeError as error:
        raise RlxError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from error
    except (yaml.YAMLError, OmegaConfBaseException) as error:
        raise RlxError(f"{file} is not valid YAML: {str(error).split(' See http')[0]}") from error
    if not isinstance(content, dict):
        raise RlxError(f"{file} must hold lines of the form `key: value`.")
    header = re.search(r"(?m)^#\s*@package\s+(\S+)", text)
    return content, header and header[1]


def _parents(config_path: str, content: dict[str, Any]) -> list[str]:
    """The files that this one builds on, such as `env/neon` or `live_game`."""
    group, defaults = config_path.rpartition("/")[0], content.get("defaults")
    parents = []
    for entry in defaults if isinstance(defaults, list) else ():
        if isinstance(entry, dict):
            entry = "".join(f"{k}/{name}" for k, name in entry.items() if "override " not in k)
        if isinstance(entry, str) and entry not in ("", "_self_"):
            entry = re.sub(r"@\w*|\.yaml$|^optional ", "", entry)
            parents.append((entry if entry.startswith("/") else f"{group}/{entry}").lstrip("/"))
    return parents


def _require_package(file: Path, group: str, content: dict[str, Any], package: str | None) -> None:
    """Without the header, a file's keys would land under its group, where nothing reads them."""
    sets_root = group in ("experiment", "sweep") or (group == "env" and "env" in content)
    if (sets_root and package is None) or (package and package != GLOBAL and "glob" in package):
        raise RlxError(f"{file} needs this as its first line: # @package {GLOBAL}")
    for name in built_in_groups() if package == GLOBAL else ():
        if isinstance(choice := content.get(name), str) and "${" not in choice:
            raise RlxError(
                f"{file} has `{name}: {choice}`. To choose that in a file, write "
                f"`- override /{name}: {choice}` under `defaults:`."
            )


def _require_usable(folder: Path) -> None:
    """Refuse a missing folder, and a file that would silently lose to a built-in of its name."""
    if not folder.is_dir():
        raise RlxError(f"--config-dir {folder} is not a folder.")
    for name in built_in_files():
        if (file := folder / name).exists():
            remedy = f"Rename the file; to build on rlx's, give it `defaults: [{file.stem}]`."
            if name == "config.yaml":
                remedy = "Move it out. To repeat a run, use the overrides in its run.json."
            raise RlxError(
                f"{file} has the name of one of rlx's own, which Hydra would use instead. {remedy}"
            )
