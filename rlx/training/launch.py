"""Starts a new run: the one way in for a single run, a grid's job and a search's trial."""

from collections.abc import Sequence
from contextlib import ExitStack, closing, redirect_stdout
from typing import TYPE_CHECKING, Any

from rlx.config.effect import require_effect
from rlx.config.job import Job
from rlx.config.settings import parse
from rlx.config.user_code import describe_code
from rlx.runs.folder import RunFolder
from rlx.tree import within

if TYPE_CHECKING:
    from lightning.pytorch import Callback


def launch(
    job: Job,
    folder: RunFolder,
    callbacks: Sequence[Callback] = (),
    *,
    given: Sequence[str] = (),
    quiet: bool = False,
    resume_hint: str = "",
) -> dict[str, Any]:
    """Returns the result. `quiet` sends the progress to `output.log` in the run folder."""
    folder.require_unused()
    settings = parse(job.config)

    from rlx.training.conduct import conduct  # late: mistakes above need not wait for torch
    from rlx.training.run import Run

    with closing(Run(job, folder)) as run, ExitStack() as stack:
        require_effect(given, [run.unused_settings])
        run.start()
        folder.path.mkdir(parents=True, exist_ok=True)
        stack.enter_context(folder.locked())
        stack.enter_context(run.signals)
        origin = {"choices": job.choices, "overrides": job.overrides, **run.hardware}
        origin |= {"import_paths": job.import_paths, "code": describe_code([job.config])}
        origin |= {"secrets": job.environment_digests, "views": run.envs.views}
        origin["fixed_schedule"] = settings.schedule != settings.budget or any(
            within(key, ["schedule"]) for key in job.given
        )
        with folder.creating(run.job.stored, origin):
            run.logbook.start()
            run.save()
        if quiet:
            log = stack.enter_context(folder.output.open("w", encoding="utf-8"))
            stack.enter_context(redirect_stdout(log))
        return conduct(run, callbacks, resume_hint)
