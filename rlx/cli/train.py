"""`rlx [overrides]`: start a run; with `-m`, a grid of them or a search."""

from functools import partial

from rlx import api
from rlx.cli.grid import check_grid
from rlx.common.console import say, score_text
from rlx.common.memory import free_earlier_runs
from rlx.config import hydra_app
from rlx.config.hydra_app import Command, Placement
from rlx.config.job import Job
from rlx.config.sweeper import Launcher
from rlx.runs.folder import RunFolder
from rlx.training.signals import in_worker, relaying_signals


def main(argv: list[str]) -> None:
    command = hydra_app.parse_command(argv)
    in_workers = False
    if {"-m", "--multirun"} & set(command.flags):
        chosen = hydra_app.choices(command)
        if not chosen.get("sweep"):
            check_grid(command)
            in_workers = chosen["hydra/launcher"] == "joblib"
    with relaying_signals(in_workers):
        hydra_app.run(command, partial(_job, command), partial(_search, command))


def _job(command: Command, job: Job, place: Placement) -> None:
    folder = RunFolder(place.folder)
    if place.grid is None:
        api.train_job(job, folder, given=job.given)
        return
    swept = {o.get_key_element() for o in command.parsed if o.is_sweep_override()}
    name = " ".join(o for o in job.overrides if o.partition("=")[0] in swept) or place.folder.name
    named = job.named(place.grid.name, name)

    def train() -> None:
        free_earlier_runs()
        run = api.train_job(named, folder, quiet=place.launcher != "basic")
        say(f"{name}: scored {score_text(run.score)}, in {place.folder}")

    in_worker(train) if place.launcher == "joblib" else train()


def _search(command: Command, launcher: Launcher) -> None:
    from rlx.sweep.plan import make_plan

    plan = make_plan(command)

    from rlx.sweep.driver import search  # late: mistakes above need not wait for torch

    search(plan, [override.key_or_group for override in command.parsed], launcher)
