"""Weights & Biases. Offline unless asked: no account, no prompt, nothing leaves the machine."""

import math
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rlx.config.settings import WandbSettings
from rlx.errors import Pruned, RlxError
from rlx.runs.folder import RunFolder
from rlx.runs.table import Row

POSITION = ("env_steps", "train_seconds")
PREFIXES = {"training": "train", "evaluations": "eval"}


class Tracker:
    """Mirrors the run's tables to one W&B run, each row once, however often it is resumed.

    Syncing a second offline file would overwrite the first's history, and a killed process leaves
    one with rows missing. So each start logs all the rows again, and replaces the earlier files.
    """

    def __init__(self, folder: RunFolder, settings: WandbSettings) -> None:
        self.folder = folder
        self.settings = settings
        self._run: Any = None
        self._step = self._first_step = 0

    @contextmanager
    def opened(self, config: dict[str, Any]) -> Iterator[None]:
        """The W&B run is finished whatever happens, so that jobs in one process never merge."""
        if self.settings.mode == "disabled":
            yield
            return
        for path in self.folder.wandb.glob("offline-run-*"):
            shutil.rmtree(path)
        self._run = self._start(config)
        exit_code = 1
        try:
            rows = [(name, row) for name in PREFIXES for row in self.folder.read_table(name)]
            for name, row in sorted(rows, key=lambda pair: pair[1]["env_steps"]):
                self.log(name, row)
            if result := self.folder.read_result():
                self.conclude(result)
            yield
            exit_code = 0
        except Pruned:
            self._run.summary["pruned"], exit_code = True, 0
            raise
        finally:
            self._run.finish(exit_code)
            self._run = None

    def _start(self, config: dict[str, Any]) -> Any:
        settings, path = self.settings, self.folder.path.resolve()
        os.environ.update(WANDB_MODE=settings.mode, WANDB_ERROR_REPORTING="false")
        import wandb  # late: it is slow, and reads the environment as it loads

        online = settings.mode == "online"
        # Offline, these are written to disk, so one from the environment stays a reference.
        names: Any = {key: config["wandb"][key] for key in ("project", "entity", "group", "name")}
        if online:
            names = {key: getattr(settings, key) for key in names}
        try:
            run = wandb.init(
                id=self.folder.read_record()["id"],
                dir=path,
                mode=settings.mode,
                config=config,
                resume="allow" if online else None,
                reinit="create_new",
                settings=wandb.Settings(silent=not online, console="off", x_disable_stats=True),
                **names | {"name": names["name"] or path.name},
            )
        except wandb.Error as error:
            raise RlxError(f"W&B could not start: {error} Or use wandb.mode=disabled.") from error
        run.define_metric("*", step_metric="env_steps")
        self._first_step = run.step if run.resumed else 0  # online, the server has those before
        return run

    def log(self, table: str, row: Row) -> None:
        if self._run is not None and self._step >= self._first_step:
            known = {key: x for key, x in row.items() if not math.isnan(x)}
            named = {k if k in POSITION else f"{PREFIXES[table]}/{k}": x for k, x in known.items()}
            self._run.log(named, step=self._step, commit=True)
        self._step += 1

    def conclude(self, result: dict[str, Any]) -> None:
        if self._run is not None:
            import wandb

            self._run.summary.update(result)
            if self.folder.curve.exists():
                self._run.summary["curve"] = wandb.Image(str(self.folder.curve))
            if self.folder.video.exists():
                self._run.summary["video"] = wandb.Video(str(self.folder.video), format="webm")
