"""`rlx [overrides]`: start a run; with `-m`, a grid of them or a search."""

import functools
import json
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from rlx.cli.grid import check_grid
from rlx.config import hydra_app
from rlx.config.job import Job
from rlx.console import say
from rlx.runs.folder import RunFolder
from rlx.training import workers
from rlx.training.launch import launch


def main(argv: list[str]) -> None:
    chosen = hydra_app.choices(argv) if {"-m", "--multirun"} & set(argv) else {}
    is_grid = bool(chosen) and not chosen["sweep"]
    if is_grid:
        check_grid(argv)
    with workers.relaying_signals(is_grid and chosen["hydra/launcher"] == "joblib"):
        hydra_app.run(functools.partial(hydra_job, argv), argv)


def hydra_job(argv: list[str], config: DictConfig) -> float | None:
    job = functools.partial(_do, argv, config)
    return workers.in_worker(job) if hydra_app.launcher(HydraConfig.get()) == "joblib" else job()


def _do(argv: list[str], config: DictConfig) -> float | None:
    hydra = HydraConfig.get()
    if "sweep" in config:
        from rlx.sweep.worker import work

        work(Path(hydra.sweep.dir), json.loads(bytes.fromhex(config.sweep.job)))
        return None
    with hydra_app.job_folder() as path:
        job = Job.of(config, hydra)
        if hydra.mode != RunMode.MULTIRUN:
            return launch(job, RunFolder(path))
        given = hydra_app.parsed_settings(argv)
        swept = {override.get_key_element() for override in given if override.is_sweep_override()}
        name = " ".join(o for o in job.overrides if o.partition("=")[0] in swept) or path.name
        job = job.named(Path(hydra.sweep.dir).name, name)
        score = launch(job, RunFolder(path), quiet=hydra_app.launcher(hydra) != "basic")
        say(f"{name}: scored {score:.1f}, in {path}")
        return score
