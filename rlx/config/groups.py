"""The configs that ship with rlx, listed without starting Hydra."""

import functools
import importlib
import re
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


def built_in_target(group: str, choice: str) -> str:
    """The class that a choice names, or else the one that it builds on."""
    text = (FOLDER / group / f"{choice}.yaml").read_text(encoding="utf-8")
    if named := re.search(r"_target_: (\S+)", text):
        return named[1]
    return built_in_target(group, re.findall(r"- (\w+)", text.partition("defaults:")[2])[0])
