"""The YAML file that holds what `rlx calibrate` recorded, on top of the game's own."""

from pathlib import Path
from typing import Any

import yaml

from rlx.errors import RlxError
from rlx.runs.atomic import write_text

HEADER = "# @package _global_\n# Written by `rlx calibrate`, which keeps no comments here.\n"


def read_overlay(path: Path, base: str) -> dict[str, Any]:
    if not path.exists():
        return {"defaults": [base, "_self_"], "env": {}}
    try:
        overlay = yaml.safe_load(text := path.read_text(encoding="utf-8-sig"))
    except yaml.YAMLError, UnicodeDecodeError:
        overlay = None
    if not (isinstance(overlay, dict) and text.startswith(HEADER)):
        raise RlxError(f"{path} is not as calibrate wrote it. Move it out of the way first.")
    return overlay


def node_for(overlay: dict[str, Any], target: str) -> dict[str, Any]:
    """The part of the overlay that the target's settings go in."""
    env = overlay.setdefault("env", {})
    if target in ("region", "game_over"):
        return env.setdefault("window" if target == "region" else target, {})
    return env.setdefault("events", {}).setdefault(target, {})


def write_overlay(path: Path, overlay: dict[str, Any]) -> None:
    write_text(path, HEADER + yaml.safe_dump(overlay, sort_keys=False, default_flow_style=None))
