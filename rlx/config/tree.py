"""Walks a plain config by dotted keys."""

from collections.abc import Iterator, Mapping
from typing import Any


def nodes(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every section and every value. A list is one value."""
    for name, value in tree.items():
        yield f"{prefix}{name}", value
        if isinstance(value, Mapping):
            yield from nodes(value, f"{prefix}{name}.")


def values(tree: Mapping[str, Any]) -> dict[str, Any]:
    """Without the sections."""
    return {key: value for key, value in nodes(tree) if not isinstance(value, Mapping)}


def leaves(node: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Every number and text, also those inside lists."""
    if isinstance(node, dict | list):
        for name, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(child, f"{key}.{name}" if key else str(name))
    else:
        yield key, node


def key_of(override: str) -> str:
    """`agent.lr` for `++agent.lr=1`."""
    return override.partition("=")[0].lstrip("+~")
