"""Decides whether a saved config may be used without the user's say-so."""

import functools
import pkgutil
import re
from typing import Any

from rlx import preprocess
from rlx.common.tree import leaves
from rlx.config.groups import FOLDER, built_in_files
from rlx.config.validate import TARGET
from rlx.envs.batch import LiveEnv
from rlx.envs.python_env import FromPython
from rlx.errors import RlxError

FOREIGN_RESOLVER = re.compile(r"\$\{(?!(\.*[\w.]+\}|if_set:|within_half:|product:|oc\.select:))")


@functools.cache
def built_in_classes() -> frozenset[str]:
    """Those that rlx's own configs name, and its preprocessing steps.

    Whole names, not a prefix: `rlx.os.system` also starts with `rlx.`.
    """
    texts = "".join((FOLDER / name).read_text(encoding="utf-8") for name in built_in_files())
    steps = (f"{preprocess.__name__}.{name}" for name in preprocess.__all__)
    return frozenset([*re.findall(rf"{TARGET}: (\S+)", texts), *steps, FromPython.TARGET])


def risks(config: dict[str, Any]) -> dict[str, Any]:
    """The settings that could act outside rlx. Of a live game, all that say what it launches."""
    live = _is_live(config)
    return {
        key: value
        for key, value in leaves(config)
        if (key.endswith(TARGET) and value not in built_in_classes())
        or (key.startswith("env.") and ":" in re.sub(r"\$\{.*?\}", "", str(value)))
        or FOREIGN_RESOLVER.search(str(value))
        or (live and key.startswith(("env.launch.", f"env.{TARGET}")))
    }


def _is_live(config: dict[str, Any]) -> bool:
    target = dict(leaves(config)).get(f"env.{TARGET}")
    return target in built_in_classes() and issubclass(pkgutil.resolve_name(target), LiveEnv)


def objection(config: dict[str, Any]) -> str | None:
    """Why a run's saved config needs trust, if it does. rlx saves no `${...}` of its own."""
    if _is_live(config):
        return "plays a live game: it presses keys, and may launch a program"
    found = risks(config) | {key: text for key, text in leaves(config) if "${" in str(text)}
    for key, value in found.items():
        return f"has {key}={value!r}, which could run code from outside rlx"
    return None


def require_built_in(config: dict[str, Any]) -> None:
    if reason := objection(config):
        raise RlxError(
            f"This run {reason}. If you trust its config.yaml, add --trust (in Python, trust=True)."
        )
