"""Command-line overrides in Hydra's syntax."""

import copy
import math
import os
import re
from collections.abc import Collection, Iterable
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString, RangeSweep
from hydra.errors import HydraException

from rlx.common import tree
from rlx.config import tuned
from rlx.errors import RlxError, suggest

MOST_JOBS = 10_000
"""The most jobs in a grid, and the most trials in a search."""
FOLDER_KEYS = ("hydra.run.dir", "hydra.sweep.dir", "init_from")


def quote(argument: str) -> str:
    """Quote a value that is plain text to a person but not to Hydra: a path, or accents."""
    key, equals, value = argument.partition("=")
    if not equals or value == "null" or value.startswith(("'", '"')):
        return argument
    if key in FOLDER_KEYS:  # a shell leaves the ~ after a dotted key alone
        return f"{key}={quoted(os.path.expanduser(value))}"  # noqa: PTH111 (the rest stays as it is)
    if not (value.isascii() or re.search(r"[,\[{(]", value)):
        return f"{key}={quoted(value)}"
    return argument


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def parse(argument: str) -> Override:
    try:
        (override,) = OverridesParser.create().parse_overrides([quote(argument)])
    except HydraException as error:
        reason = str(error).split("\nSee http")[0].splitlines()[-1]
        if re.search(r"\blog\s*=", argument):
            reason = "for a log scale, write tag(log, interval(a, b))."
        raise RlxError(f"'{argument}' is not a valid key=value override: {reason}") from None
    return override


def count_values(override: Override) -> int:
    """How many values a list or a range has, without making them."""
    sweep: Any = override.value()
    if isinstance(sweep, RangeSweep):
        start, stop, step = map(float, (sweep.start, sweep.stop, sweep.step or 1))  # type: ignore[arg-type]
        return max(0, math.ceil((stop - start) / step))
    return len(sweep.list)


def unknown_key(key: str, known: Collection[str]) -> RlxError:
    """The error for a misspelt key; `lr` also finds `agent.lr`."""
    if key.startswith("tuned."):
        name = tuned.new_names(key.removeprefix("tuned."))[0][1]
        return RlxError(f"{key} is now set under its own name: write agent.{name}=...")
    key = re.sub(r"^(agent\.)?learning_rate$", "lr", typed := key)
    by_last_part = sorted((name for name in known if name.endswith(f".{key}")), key=len)
    hint = suggest(by_last_part[0] if by_last_part else key, known)
    if key.startswith("agent."):  # whose keys are all there: a new one would be refused in turn
        return RlxError(f"'{typed}' is not a setting of this agent. {hint}")
    return RlxError(f"'{typed}' is not a setting. {hint} To add a new key, write +{typed}=...")


def apply(config: dict[str, Any], overrides: Iterable[Override]) -> dict[str, Any]:
    """A copy of a plain config with the overrides in it."""
    config = copy.deepcopy(config)
    for override in overrides:
        key = override.key_or_group
        if override.is_sweep_override() or override.is_delete():
            raise RlxError(f"'{override.input_line}' must give {key} a single value.")
        known = dict(tree.nodes(config)) | dict(tree.leaves(config))
        if key not in known and not (override.is_add() or override.is_force_add()):
            raise unknown_key(key, known)
        value = override.value()
        merges = isinstance(value, dict) and isinstance(known.get(key), dict)
        tree.put(config, key, known[key] | value if merges else value)
    return config
