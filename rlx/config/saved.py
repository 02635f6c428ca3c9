"""A run folder's config, read back as data, with the user's changes on top."""

from rlx.config import hydra_app
from rlx.config.groups import built_in_groups
from rlx.config.hydra_app import Command
from rlx.config.job import Job
from rlx.config.trust import require_built_in
from rlx.errors import RlxError
from rlx.runs.folder import RunFolder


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
