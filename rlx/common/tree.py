"""Walks a plain config by dotted keys."""

import json
from collections.abc import Iterable, Iterator, Mapping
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


def put(tree: Any, key: str, value: Any) -> None:
    """Set a dotted key, which may lead into a list, and make any sections that it needs."""
    *parents, last = key.split(".")
    for name in parents:
        if isinstance(tree, dict) and not isinstance(tree.get(_child(tree, name)), dict | list):
            tree[name] = {}
        tree = tree[_child(tree, name)]
    tree[_child(tree, last)] = value


def _child(node: Any, name: str) -> Any:
    names = node if isinstance(node, dict) else range(len(node))
    return next((child for child in names if str(child) == name), name)


def within(key: str, sections: Iterable[str]) -> bool:
    """Whether the key is one of these, or lies under one."""
    return f"{key}.".startswith(tuple(f"{section}." for section in sections))


def overlap(key: str, other: str) -> bool:
    return within(key, [other]) or within(other, [key])


def as_text(value: Any) -> str:
    """Equal values have equal text: 1e3 and 1000 are both "1000"."""
    if isinstance(value, list):
        return f"[{','.join(map(as_text, value))}]"
    if isinstance(value, dict):
        return f"{{{','.join(sorted(f'{key}:{as_text(item)}' for key, item in value.items()))}}}"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)
