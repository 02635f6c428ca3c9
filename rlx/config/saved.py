"""A run folder's config, read back as data, with the user's changes on top."""

from typing import Any

from rlx.common import tree
from rlx.config import hydra_app
from rlx.config.groups import built_in_groups
from rlx.config.hydra_app import Command
from rlx.config.job import Job
from rlx.config.trust import require_built_in
from rlx.config.user_code import describe_code
from rlx.errors import RlxError, suggest
from rlx.runs.folder import RunFolder
from rlx.runs.roles import Role, role


def load_job(folder: RunFolder, changes: Command, *, trust: bool) -> Job:
    """A change is `key=value`, or a whole group such as `env=neon`."""
    parsed, groups = changes.parsed, built_in_groups()
    chosen = {o.key_or_group for o in parsed if o.key_or_group in groups}
    config = {key: value for key, value in folder.read_config().items() if key not in chosen}
    if not trust:
        require_built_in(config)
    for group in {"experiment", "sweep"} & chosen:
        raise RlxError(f"{group}=... starts new runs; it cannot be applied to a saved one.")
    folders = [str(changes.config_dir.resolve())] if changes.config_dir else []
    folders += folder.read_record()["import_paths"] if trust else []
    # A new env may have settings with no default, so its own overrides compose with it.
    inside = [str(o.input_line) for o in parsed if o.key_or_group.partition(".")[0] in chosen]
    if chosen:
        composed = hydra_app.compose(changes.having(inside)).stored
        # An env brings its own way of being evaluated: ten episodes if it is live, not a hundred.
        config |= {key: composed[key] for key in ({*chosen, "eval"} if "env" in chosen else chosen)}
    rest = [str(o.input_line) for o in parsed if o.input_line not in inside]
    return Job(config, dict.fromkeys(chosen), inside, folders).changed(rest)


def playing(folder: RunFolder, changes: Command, *, trust: bool) -> Job:
    """For `eval` and `play`, on whatever device this machine has."""
    for key in (override.key_or_group for override in changes.parsed):
        if role(key) not in Role.PLAYING and key.partition(".")[0] in folder.read_config():
            raise RlxError(
                f"{key} matters only in training. Here you can change env.*, preprocess.*, seed, "
                "and eval.* such as eval.episodes."
            )
    return load_job(folder, changes.having(["device=auto", *changes.overrides]), trust=trust)


def resuming(folder: RunFolder, changes: Command, *, trust: bool) -> tuple[Job, dict[str, Any]]:
    """The config to go on with, and what that changes in the run's record."""
    record, config = folder.read_record(), folder.read_config()
    stored = tree.values(config) | dict(tree.leaves(config))
    given = {override.key_or_group: override.value() for override in changes.parsed}
    for key, value in given.items():
        confirms_secret = key in record["secrets"] and value == stored.get(key)
        if role(key) not in Role.RESUMABLE and not confirms_secret:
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
        changed = digest != record["secrets"].get(key, digest)
        if changed and role(key) in Role.TRAINED_WITH and key not in given:
            raise RlxError(
                f"{key}={stored[key]} now has another value than in training. Put that back; or, "
                f"if it changes nothing, like a new password, add '{key}={stored[key]}'."
            )
    if job.config["wandb"]["mode"] == "online" and not trust and "wandb.mode" not in given:
        raise RlxError(
            "This run logs to W&B online. Add wandb.mode=online to go on doing so, "
            "or wandb.mode=offline."
        )
    code, before = describe_code([job.config]), record["code"]
    if before and (not code or before["digest"].endswith(code["digest"])):
        code = before
    elif before and code:
        code["digest"] = f"{before['digest']}+{code['digest']}"  # trained with both
    return job, {"code": code, "secrets": job.environment_digests, "fixed_schedule": fixed_schedule}
