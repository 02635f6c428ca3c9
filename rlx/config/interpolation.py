"""Resolves the `${...}` in a config, within a limit, and keeps secrets out of what is stored."""

import re
from collections.abc import Collection
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from rlx.common import tree
from rlx.errors import RlxError

MOST_REFERENCES = 10_000
"""The most that a config may expand to. Ten lines that each repeat the last could run for ever."""
REFERENCE = re.compile(r"(?:\$\{\s*|oc\.(?:select|dict\.\w+):\s*'?)([\w.]*)(?![\w.]*:)")
ENVIRONMENT = re.compile(r"\$\{\s*oc\.env\s*:")


def if_set(setting: Any, then: Any, otherwise: Any) -> Any:
    return otherwise if setting is None else then


def within_half(count: Any, budget: Any) -> Any:
    """At most half the budget. What is not a number passes through, for the checks to explain."""
    numbers = isinstance(count, int | float) and isinstance(budget, int | float)
    return min(count, max(budget, 0) // 2) if numbers else count


def product(first: Any, second: Any) -> Any:
    numbers = isinstance(first, int | float) and isinstance(second, int | float)
    return first * second if numbers else first


# Stored searches call these by name, so they must stay.
for resolver in (if_set, within_half, product):
    OmegaConf.register_resolver(resolver.__name__, resolver, replace=True)


def resolve(template: dict[str, Any]) -> dict[str, Any]:
    """Plain values only."""
    _require_few_references(template)
    try:
        plain: Any = OmegaConf.to_container(
            OmegaConf.create(template), resolve=True, throw_on_missing=True
        )
    except MissingMandatoryValue as error:
        raise RlxError(f"{error.full_key} has no default. Add {error.full_key}=...") from None
    except OmegaConfBaseException as error:
        raise RlxError(
            f"{error.full_key} cannot be resolved: {str(error).splitlines()[0]}"
        ) from None
    return plain


def from_environment(template: dict[str, Any], public: Collection[str] = ()) -> set[str]:
    """The keys whose values come from `${oc.env:NAME}`, also by way of others, if not `public`."""
    texts = _interpolations(template)
    keys = {key for key in texts if ENVIRONMENT.search(texts[key])}.difference(public)
    others = texts.keys() - public
    while more := {key for key in others - keys if keys.intersection(_targets(key, texts))}:
        keys |= more
    return keys


def _interpolations(template: dict[str, Any]) -> dict[str, str]:
    return {key: text for key, text in tree.leaves(template) if "${" in str(text)}


def _targets(key: str, texts: dict[str, str]) -> list[str]:
    """Those of the interpolations that this one reads, once for each time that it does."""
    targets = []
    for name in REFERENCE.findall(texts[key]):
        up = len(name) - len(name.lstrip("."))
        node = ".".join([*(key.split(".")[:-up] if up else ()), name.strip(".")])
        targets += [other for other in texts if other != key and tree.overlap(other, node)]
    return targets


def _require_few_references(template: dict[str, Any]) -> None:
    texts, costs = _interpolations(template), dict[str, int]()

    def cost(key: str) -> int:
        if key not in costs:
            costs[key] = 0  # ends a circle, which OmegaConf reports
            costs[key] = texts[key].count("${") + sum(map(cost, _targets(key, texts)))
        return costs[key]

    if sum(map(cost, texts)) > MOST_REFERENCES:
        raise RlxError(
            f"{max(costs, key=costs.__getitem__)} expands past the limit of {MOST_REFERENCES:,} "
            "${...} references in a config. Write its value out."
        )
