"""Checks a grid before its first job."""

import math

from rlx.config import hydra_app, overrides
from rlx.config.hydra_app import Command
from rlx.config.settings import require_effect
from rlx.errors import RlxError
from rlx.runs.folder import RunFolder


def check_grid(command: Command) -> None:
    """Build the run with each listed value in turn, so that no mistake waits for its job."""
    given = command.parsed
    keys = [override.key_or_group for override in given]
    if "hydra.run.dir" in keys and "hydra.sweep.dir" not in keys:
        raise RlxError("With -m, the folder is hydra.sweep.dir, not hydra.run.dir.")
    listed = [o for o in given if o.is_choice_sweep() or o.is_range_sweep()]
    if (jobs := math.prod(map(overrides.count_values, listed))) > overrides.MOST_JOBS:
        raise RlxError(f"This grid has {jobs:,} jobs, and the limit is {overrides.MOST_JOBS:,}.")
    fixed = [str(o.input_line) for o in given if not o.is_sweep_override()]
    if len(listed) + len(fixed) < len(given):
        return  # only Hydra's own run can compose these

    from rlx.config.build import make_experiment

    lists = [[f"{o.get_key_element()}={v}" for v in o.sweep_string_iterator()] for o in listed]
    firsts = [values[0] for values in lists]
    cases = {tuple(firsts): None}
    for position, values in enumerate(lists):
        if not values[0].startswith("seed="):
            cases |= {(*firsts[:position], v, *firsts[position + 1 :]): None for v in values}
    unused = []
    for lines in cases:
        job = hydra_app.compose(command.having([*fixed, *lines]))
        (run := make_experiment(job, RunFolder("."))).close()
        unused.append(run.unused_settings)
    require_effect(job.given, unused)
