"""Where a run keeps what. Nothing in it names its own path, so it can be moved."""

import json
import os
import platform
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock
from omegaconf import OmegaConf

from rlx import __version__
from rlx.common.atomic import write_text
from rlx.errors import RlxError
from rlx.runs.migrate import FORMAT, Kind, migrate
from rlx.runs.table import Row, Table, read_rows
from rlx.runs.yaml_file import read_yaml

LIBRARIES = ("torch", "lightning", "hydra-core", "gymnasium", "numpy", "numba", "wandb")
TABLES = ("episodes", "training", "evaluations")


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.record = self.path / "run.json"
        self.config = self.path / "config.yaml"
        self.result = self.path / "result.json"
        self.history = self.path / "history"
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
        tables = [self.table(name) for name in TABLES]
        files = [path for path in vars(self).values() if path != self.path]
        return files + [path for table in tables for path in (table.path, table.copy)]

    def table(self, name: str, columns: Iterable[str] = ()) -> Table:
        return Table(self.history / f"{name}.jsonl", self.path / f"{name}.csv", columns)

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

    @contextmanager
    def creating(self, config: dict[str, Any], origin: dict[str, Any]) -> Iterator[None]:
        """Start a run here, under the lock. The block makes its first checkpoint.

        Without one the run could be neither resumed nor started again, so it is then removed.
        """
        self.require_unused()
        # An editable install's metadata keeps the version that it was installed at.
        versions = {"rlx": __version__} | {name: metadata.version(name) for name in LIBRARIES}
        machine = {"python": platform.python_version(), "platform": platform.platform()}
        record = {"format": FORMAT, "id": secrets.token_hex(8), **origin}
        try:
            write_json(self.record, record | {"versions": versions | machine})
            write_text(self.config, OmegaConf.to_yaml(config))
            self.checkpoints.mkdir()
            yield
        except BaseException:
            for path in set(self._own_files()) - {self._lock}:
                shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
            raise

    def read_record(self) -> dict[str, Any]:
        """The run's identity, how it was started and the versions that it ran on."""
        if not self.record.is_file():
            state = "not a run folder: it has no run.json" if self.path.exists() else "missing"
            raise RlxError(f"{self.path} is {state}. Give the folder that training printed.")
        try:
            record = json.loads(self.record.read_bytes())
            return migrate("record", record, record["format"], self.record)
        except (ValueError, KeyError, TypeError) as error:
            raise RlxError(f"{self.record} is damaged. Restore it from a copy.") from error

    def _migrated(self, kind: Kind, content: Any, path: Path) -> Any:
        return migrate(kind, content, self.read_record()["format"], path)

    def read_config(self) -> dict[str, Any]:
        """As plain data: no `${...}` is resolved."""
        self.read_record()
        return self._migrated("config", read_yaml(self.config), self.config)

    def read_table(self, name: str) -> list[Row]:
        path = self.table(name).path
        return self._migrated("table", read_rows(path), path)

    def read_result(self) -> dict[str, Any] | None:
        """Of the last budget that the run finished, if it has finished one."""
        if not self.result.exists():
            return None
        try:
            result = {**json.loads(self.result.read_bytes())}
        except (ValueError, TypeError) as error:
            raise RlxError(f"{self.result} is damaged. Restore it, or delete it.") from error
        return self._migrated("result", result, self.result)

    def save_evaluation(self, summary: dict[str, Any]) -> Path:
        """In a new folder: under the run's own, unless that is read-only."""
        self.require_no_links()
        parent = self.evals if os.access(self.path, os.W_OK) else Path("outputs", "eval")
        parent.mkdir(parents=True, exist_ok=True)
        out = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d_%H-%M-%S_"), dir=parent))
        out.chmod(parent.stat().st_mode)
        write_json(out / "scores.json", summary)
        return out

    def upgrade(self, config: dict[str, Any], changes: dict[str, Any]) -> None:
        """Store a resumed run's config and record, in the present format.

        Call it once the tables have been written. The record says what format the folder has.
        """
        if (result := self.read_result()) is not None:
            write_json(self.result, result, allow_nan=True)
        write_text(self.config, OmegaConf.to_yaml(config))
        write_json(self.record, self.read_record() | changes | {"format": FORMAT})


def write_json(path: Path, content: dict[str, Any], *, allow_nan: bool = False) -> None:
    write_text(path, json.dumps(content, indent=2, allow_nan=allow_nan) + "\n")
