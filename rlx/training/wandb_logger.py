"""Weights & Biases. Offline unless asked: no account, no prompt, nothing leaves the machine."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self
from unittest.mock import patch

from lightning.pytorch.loggers import Logger

from rlx.errors import Pruned, RlxError
from rlx.runs.folder import RunFolder
from rlx.training.logger import PREFIXES, as_metrics


class WandbLogger(Logger):
    """Mirrors the run's tables to one W&B run, each row once, however often it is resumed.

    Syncing a second offline file would overwrite the first's history, and a killed process leaves
    one with rows missing. So each start logs all the rows again, and replaces the earlier files.
    Unlike Lightning's own, it is finished whatever happens, so jobs in one process never merge.
    """

    name, version = "wandb", None

    def __init__(self, folder: RunFolder, config: dict[str, Any], options: dict[str, Any]) -> None:
        """`options` are for `wandb.init`."""
        super().__init__()
        self.folder = folder
        self.config = config
        self.options: Any = options | {"name": options["name"] or folder.path.resolve().name}
        self._step = 0

    def __enter__(self) -> Self:
        folder, mode = self.folder, self.options["mode"]
        earlier = [*folder.wandb.glob("offline-run-*")]
        # Only for a while: the program that called rlx may have W&B runs of its own.
        with patch.dict(os.environ, WANDB_MODE=mode, WANDB_ERROR_REPORTING="false"):
            import wandb  # late: it is slow, and reads the environment as it loads

            quiet = wandb.Settings(silent=mode != "online", console="off", x_disable_stats=True)
            try:
                self._run = wandb.init(
                    id=folder.read_record()["id"],
                    dir=folder.path.resolve(),
                    config=self.config,
                    resume="allow" if mode == "online" else None,
                    reinit="create_new",
                    settings=quiet,
                    **self.options,
                )
            except wandb.Error as error:
                raise RlxError(
                    f"W&B could not start: {error} Or use wandb.mode=disabled."
                ) from error
        self._run.define_metric("*", step_metric="env_steps")
        self._first_step = self._run.step if self._run.resumed else 0  # the server has the others
        rows = [as_metrics(name, row) for name in PREFIXES for row in folder.read_table(name)]
        for metrics in sorted(rows, key=lambda metrics: metrics["env_steps"]):
            self.log_metrics(metrics)
        for path in earlier:
            if not Path(self._run.dir).is_relative_to(path.resolve()):  # named by the second
                shutil.rmtree(path)
        return self

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        """W&B's own step counts rows. Its charts have `env_steps` for their axis."""
        if self._step >= self._first_step:
            self._run.log(dict(metrics), step=self._step, commit=True)
        self._step += 1

    def log_hyperparams(self, *_: Any, **__: Any) -> None:
        """The config, which was logged at the start, has them."""

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        import wandb

        folder, summary = self.folder, self._run.summary
        try:
            summary.update({"pruned": True} if kind is Pruned else folder.read_result() or {})
            if folder.curve.exists():
                summary["curve"] = wandb.Image(str(folder.curve))
            if folder.video.exists():
                summary["video"] = wandb.Video(str(folder.video), format="webm")
        finally:
            self._run.finish(int(kind not in (None, Pruned)))
