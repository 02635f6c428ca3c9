"""Reads a stored config as plain data."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from rlx.errors import RlxError


class _Loader(yaml.CSafeLoader):
    """`OmegaConf.load` takes twenty times as long, which tells in a comparison of many runs."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        if node in self.constructed_objects:  # a few nested aliases expand without end
            raise ValueError("it has YAML aliases (*name), and the limit in a stored config is 0")
        return super().construct_object(node, deep)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise ValueError("a key stands twice")
        return mapping


# As in OmegaConf, 1e-3 is a number and a date is text.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d[\d_]*(\.\d*)?[eE][-+]?\d+$"), "-+0123456789"
)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def read_yaml(path: Path) -> dict[str, Any]:
    """No `${...}` is resolved."""
    try:
        with path.open("rb") as file:
            content = {**(yaml.load(file, _Loader) or {})}
        json.dumps(content)  # refuses bytes, which could smuggle a name past the trust check
    except (OSError, ValueError, TypeError, RecursionError, yaml.YAMLError) as error:
        raise RlxError(f"{path} is missing or damaged: {error}") from error
    return content
