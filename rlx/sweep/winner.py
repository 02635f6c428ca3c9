"""Writes the winning settings as a config of their own."""

import shlex
from pathlib import Path

from omegaconf import OmegaConf

from rlx.config.job import Job
from rlx.runs.atomic import write_text
from rlx.runs.migrate import FORMAT


def write_best_config(path: Path, job: Job) -> str:
    """Writes `best.yaml`, which takes none of rlx's defaults. Returns the command that runs it."""
    best = {"defaults": ["folders", "_self_"], "stored": {"format": FORMAT, "choices": job.choices}}
    if job.config_dirs:  # where the user's classes are
        best["hydra"] = {"searchpath": [f"rlx://{folder}" for folder in job.config_dirs]}
    write_text(path / "best.yaml", OmegaConf.to_yaml(best | job.template))
    return f"python -m rlx --config-dir {shlex.quote(str(path))} --config-name best"
