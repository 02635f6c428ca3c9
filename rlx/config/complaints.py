"""Hydra's errors, as short messages with a remedy."""

import re
from collections.abc import Callable
from typing import Any

from hydra.errors import MissingConfigException

from rlx.common import tree
from rlx.config import overrides
from rlx.config.groups import built_in_groups
from rlx.errors import RlxError, needs_extra, suggest


def translate(
    error: Exception, settings: list[str], compose: Callable[[list[str]], Any]
) -> RlxError:
    """`compose` gives the plain config of some overrides, to look for a misspelt key's twin."""
    for line in settings:
        overrides.parse(line)  # raises if the syntax is the trouble
    text = str(error).strip() or str(error.__cause__)
    if isinstance(error, MissingConfigException) and error.options:
        return _unknown_choice(str(error.missing_cfg_file), list(error.options))
    if misspelt := re.match(r"Could not override '([^']+)'\.\s+To append", text):
        if misspelt[1] == "env.id":
            return RlxError("env.id needs env=gym, or env=atari for an Atari game.")
        groups = built_in_groups()
        choices = [s for s in settings if re.fullmatch(rf"({'|'.join(groups)})=\w+", s)]
        keys = dict(tree.nodes(compose(choices)))
        known = {key for key in keys if not key.startswith("hydra")}
        return overrides.unknown_key(misspelt[1], {*known, *groups, *overrides.FOLDER_KEYS})
    if "Ambiguous value" in text:
        return RlxError(
            f"{text.splitlines()[0]}. A comma makes a list: to run each value in turn, add -m. "
            "Write one number as 10000 or 0.001."
        )
    if "does not support sweep type" in text:
        return RlxError("A grid needs a list of values. To search an interval, add sweep=optuna.")
    text = re.split(r"\n\s*(?:Config search path|object_type|See https)", text)[0]
    return RlxError(" ".join(text.split()))


def _unknown_choice(path: str, options: list[str]) -> RlxError:
    group, _, name = path.rpartition("/")
    if name.startswith("submitit"):
        return RlxError(f"{name} {needs_extra('slurm')}")
    if group == "env" and re.search(r"-v\d+$", name):
        return RlxError(f"There is no env={name}. For Gymnasium's, write env=gym env.id={name}.")
    return RlxError(f"There is no {group}={name}. {suggest(name, options)}")
