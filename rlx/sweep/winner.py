"""Writes the winning settings as a config of their own."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from rlx.config import hydra_app, overrides
from rlx.runs.atomic import write_text
from rlx.sweep.plan import Plan
from rlx.sweep.worker import as_overrides


def write_best_config(path: Path, plan: Plan, params: Mapping[str, Any]) -> str:
    """Writes `best.yaml`, which builds on rlx's own config. Returns the command that runs it."""
    lines = [*plan.fixed, *as_overrides(params)]
    job = hydra_app.recompose(lines)
    choices = [{f"override {group}": name} for group, name in job.choices.items() if name]
    best = OmegaConf.create({"defaults": ["config", *choices, "_self_"]})
    if job.config_dirs:
        best.hydra = {"searchpath": [f"file://{folder}" for folder in job.config_dirs]}
    resolved = OmegaConf.create(job.config)
    for given in map(overrides.parse, lines):
        if (key := given.key_or_group) not in job.choices:  # `tuned` is not in a resolved config
            OmegaConf.update(best, key, OmegaConf.select(resolved, key, default=given.value()))
    write_text(path / "best.yaml", OmegaConf.to_yaml(best))
    return f"python -m rlx --config-dir {shlex.quote(str(path))} --config-name best"
