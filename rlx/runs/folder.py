"""Where a run keeps what. Nothing in it names its own path, so it can be moved."""

import json
import os
import platform
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock
import yaml
from omegaconf import OmegaConf
from omegaconf._utils import get_yaml_loader

from rlx import __version__
from rlx.errors import RlxError
from rlx.runs.atomic import write_text

FORMAT = 1
"""The version of the folder's and the checkpoints' layout. A change needs a migration."""

LIBRARIES = ("torch", "lightning", "hydra-core", "gymnasium", "numpy", "numba", "wandb")


def require_known_format(version: Any, path: Path) -> None:
    if version != FORMAT:
        raise RlxError(
            f"{path} has format version {version!r}, and this rlx reads {FORMAT}. Upgrade rlx."
        )


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.record = self.path / "run.json"
        self.config = self.path / "config.yaml"
        self.result = self.path / "result.json"
        self.episodes = self.path / "episodes.csv"
        self.evaluations = self.path / "evaluations.csv"
        self.training = self.path / "training.csv"
        self.curve = self.path / "curve.png"
        self.video = self.path / "video.webm"
        self.output = self.path / "output.log"
        self.checkpoints = self.path / "checkpoints"
        self.last = self.checkpoints / "last.pt"
        self.best = self.checkpoints / "best.pt"
        self.wandb = self.path / "wandb"
        self.evals = self.path / "eval"
        self._lock = self.path / ".lock"

    def _own_files(self) -> list[Path]:
        return [path for path in vars(self).values() if path != self.path]

    def require_unused(self) -> None:
        if self.record.exists():
            raise RlxError(
                f"{self.path} already holds a run. Continue it with `rlx resume`, "
                "or choose another hydra.run.dir."
            )
        for path in self._own_files():
            if path != self._lock and os.path.lexists(path):
                raise RlxError(f"A run would overwrite {path}. Choose another hydra.run.dir.")

    def require_no_links(self) -> None:
        """A stranger's folder must not steer our writes to files outside it."""
        for path in self._own_files():
            if path.is_symlink():
                raise RlxError(f"{path} is a link. Put the file or folder itself in its place.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the folder's only writer. The system drops the lock when a process is killed."""
        self.require_no_links()
        try:
            lock = filelock.FileLock(self._lock).acquire(blocking=False)
        except filelock.Timeout:
            raise RlxError(
                f"{self.path} already holds a run, which is training now. "
                "Stop that one first, or choose another hydra.run.dir."
            ) from None
        with lock:
            yield

    def create(self, config: dict[str, Any], origin: dict[str, Any]) -> None:
        """Start a run here. Call it under the lock."""
        self.require_unused()
        # An editable install's metadata keeps the version that it was installed at.
        versions = {"rlx": __version__} | {name: metadata.version(name) for name in LIBRARIES}
        machine = {"python": platform.python_version(), "platform": platform.platform()}
        record = {"format": FORMAT, "id": secrets.token_hex(8), **origin}
        write_json(self.record, record | {"versions": versions | machine})
        self.write_config(config)
        self.checkpoints.mkdir()

    def read_record(self) -> dict[str, Any]:
        """The run's identity, how it was started and the versions that it ran on."""
        if not self.record.is_file():
            state = (
                "is not a run folder: it has no run.json" if self.path.exists() else "is missing"
            )
            raise RlxError(f"{self.path} {state}. Give the folder that training printed.")
        try:
            record = json.loads(self.record.read_bytes())
            require_known_format(record["format"], self.record)
        except (ValueError, KeyError, TypeError) as error:
            raise RlxError(f"{self.record} is damaged. Restore it from a copy.") from error
        return record

    def read_config(self) -> dict[str, Any]:
        """As plain data: no interpolation is resolved."""
        self.read_record()
        # OmegaConf's dialect (1e-3 is a number, no key stands twice) on libyaml's parser.
        # OmegaConf.load takes ten times as long, which tells when hundreds of runs are compared.
        loader = type("ConfigLoader", (yaml.CSafeLoader, get_yaml_loader()), {})
        try:
            with self.config.open("rb") as file:
                config = {**(yaml.load(file, loader) or {})}
            json.dumps(config)  # refuses bytes, which could smuggle a name past the trust check
            return config
        except (OSError, ValueError, TypeError, yaml.YAMLError) as error:
            raise RlxError(f"{self.config} is missing or damaged: {error}") from error

    def write_config(self, config: dict[str, Any]) -> None:
        write_text(self.config, OmegaConf.to_yaml(config))


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_text(path, json.dumps(content, indent=2) + "\n")
