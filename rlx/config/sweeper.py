"""The Hydra plugin behind `sweep=optuna`. It hands Hydra's launcher to the search."""

import functools
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext
from omegaconf import DictConfig, read_write

from rlx.config import overrides


@dataclass(frozen=True)
class Launcher:
    """Calls functions wherever `hydra/launcher` says: here, in workers, or on a cluster."""

    context: HydraContext
    config: DictConfig

    @property
    def name(self) -> str:
        return self.config.hydra.runtime.choices["hydra/launcher"]

    @property
    def sweep_dir(self) -> str:
        return self.config.hydra.sweep.dir

    def __call__(self, folder: Path, jobs: Sequence[Callable[[], None]]) -> None:
        """Raises what a job raised."""
        with read_write(self.config.hydra):
            self.config.hydra.sweep.dir = str(folder)
        launcher = Plugins.instance().instantiate_launcher(
            self.context, functools.partial(_call, jobs), self.config
        )
        # Hydra composes a config for each job, which must choose the same launcher.
        hydra = self.config.hydra
        given = [overrides.parse(line) for line in hydra.overrides.task]
        groups = [o for o in given if o.key_or_group in hydra.runtime.choices]
        lines = [str(o.input_line) for o in groups if not o.is_sweep_override()]
        lines.append(overrides.quote(f"hydra.sweep.dir={folder}"))
        logging.disable(logging.INFO)  # launchers list every job, and these say nothing
        try:
            for result in launcher.launch([lines] * len(jobs), 0):
                _ = result.return_value
        finally:
            logging.disable(logging.NOTSET)


def _call(jobs: Sequence[Callable[[], None]], _: DictConfig) -> None:
    jobs[HydraConfig.get().job.num]()


class SearchSweeper(Sweeper):
    def setup(self, *, hydra_context: HydraContext, task_function: Any, config: DictConfig) -> None:
        self._search = functools.partial(task_function.search, Launcher(hydra_context, config))

    def sweep(self, arguments: list[str]) -> None:
        self._search()


ConfigStore.instance().store(
    group="hydra/sweeper",
    name="rlx_optuna",
    node={"_target_": f"{__name__}.{SearchSweeper.__name__}"},
    provider="rlx",
)
