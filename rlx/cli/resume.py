"""`rlx resume RUN [steps=N]`: continue from the last checkpoint."""

from contextlib import closing

from rlx import tree
from rlx.cli.saved_run import parse_arguments
from rlx.config.saved import load_job
from rlx.config.user_code import describe_code
from rlx.errors import RlxError, suggest
from rlx.runs.roles import Role, role


def main(argv: list[str]) -> None:
    folder, changes, trust = parse_arguments("resume", argv)
    record, stored = folder.read_record(), tree.values(folder.read_config())
    given = {override.key_or_group: override.value() for override in changes.parsed}
    for key, value in given.items():
        if role(key) not in Role.RESUMABLE and (
            key not in record["secrets"] or value != stored[key]
        ):
            changeable = [key for key in stored if role(key) in Role.RESUMABLE]
            raise RlxError(
                f"resume cannot change '{key}'. {suggest(key, changeable)} "
                "For other settings, start a new run with init_from=RUN."
            )
    job = load_job(folder, changes, trust=trust)
    fixed_schedule = record["fixed_schedule"] or any(tree.within(k, ["schedule"]) for k in given)
    if not fixed_schedule and given.keys() & {"steps", "episodes"}:
        job = job.changed(["schedule.steps=${steps}", "schedule.episodes=${episodes}"])
    for key, digest in job.environment_digests.items():
        if (
            role(key) in Role.TRAINED_WITH
            and key not in given
            and digest != record["secrets"].get(key, digest)
        ):
            raise RlxError(
                f"{key}={stored[key]} now has another value than in training. Put that back; or, "
                f"if it changes nothing, like a new password, add '{key}={stored[key]}'."
            )
    if job.config["wandb"]["mode"] == "online" and not trust and "wandb.mode" not in given:
        raise RlxError(
            "This run logs to W&B online. Add wandb.mode=online to go on doing so, "
            "or wandb.mode=offline."
        )

    from rlx.training.conduct import conduct  # late: mistakes above need not wait for torch
    from rlx.training.run import Run

    with folder.locked(), closing(Run(job, folder)) as run:
        lost = run.restore()
        clock, settings = run.clock, run.settings
        for unit in {"steps", "episodes"} & set(given):
            limit, done = getattr(settings, unit), getattr(clock, unit)
            if limit is not None and limit < done:
                raise RlxError(
                    f"{unit}={limit} is the whole budget, and {done} are done. Raise it."
                )
        code, before = describe_code([job.config]), record["code"]
        if code and before and not before["digest"].endswith(str(code["digest"])):
            code["digest"] = f"{before['digest']}+{code['digest']}"  # trained with both
        elif before:
            code = before
        changed = {"code": code, "secrets": job.environment_digests}
        with run.signals:
            run.rewind()
            folder.upgrade(job.stored, record | changed | {"fixed_schedule": fixed_schedule})
            result = folder.read_result()
            if clock.finished and result and result["env_steps"] == clock.steps:
                unit = "steps" if settings.steps and clock.steps >= settings.steps else "episodes"
                done = f"{getattr(clock, unit):,} {unit}"
                print(f"{folder.path} finished after {done}. To go on, add a larger {unit}=N.")
                return
            print(f"Resuming at step {clock.steps:,}.")
            if lost:
                print(
                    f"This env cannot be replayed exactly. Open episodes that start afresh: {lost}."
                )
            conduct(run)
