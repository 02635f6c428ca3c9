"""The configs that ship with rlx, listed without starting Hydra."""

import functools
import importlib
from pathlib import Path

FOLDER = Path(importlib.import_module("rlx_conf").__path__[0])


@functools.cache
def built_in_files() -> list[str]:
    """Such as `env/neon.yaml`."""
    return sorted(file.relative_to(FOLDER).as_posix() for file in FOLDER.rglob("*.yaml"))


def built_in_groups() -> dict[str, list[str]]:
    """Each group's choices."""
    groups: dict[str, list[str]] = {}
    for name in built_in_files():
        if name.count("/") == 1:
            group, choice = name.removesuffix(".yaml").split("/")
            groups.setdefault(group, []).append(choice)
    return groups
