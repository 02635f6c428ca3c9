"""Brings what an earlier rlx stored up to the present format, as it is read.

To change what is stored, raise `FORMAT` and add a module with a function for each kind of content
that changed. A new setting gets the value that keeps the old behaviour.
"""

import json
from pathlib import Path
from typing import Any, Literal

from rlx.errors import RlxError
from rlx.runs import from_format_1

FORMAT = 2
MIGRATIONS = {1: from_format_1}
"""Each takes its format to the next."""

type Kind = Literal["record", "config", "result", "table", "checkpoint", "search", "best_config"]


def migrate(kind: Kind, content: Any, version: Any, path: Path) -> Any:
    """`content` was read from `path`, which has that format version. Nothing is written."""
    if version not in (*MIGRATIONS, FORMAT):
        raise RlxError(
            f"{path} has format version {version!r}, and this rlx writes {FORMAT}. Upgrade rlx."
        )
    for step in range(int(version), FORMAT):
        if upgrade := getattr(MIGRATIONS[step], kind, None):
            content = upgrade(content, path)
    return content


def read_search(path: Path) -> dict[str, Any]:
    """A search's `search.json`."""
    try:
        record = json.loads(path.read_bytes())
        return migrate("search", record, record["format"], path)
    except (ValueError, KeyError, TypeError) as error:
        raise RlxError(f"{path} is damaged. Restore it, or move its folder away.") from error


def migrate_best_config(config: dict[str, Any], path: Path) -> dict[str, Any]:
    """A root config, which is left as it is unless a search wrote it."""
    if "stored" in config:
        return migrate("best_config", config, config["stored"]["format"], path)
    if path.name == "best.yaml" and (record := path.with_name("search.json")).exists():
        return migrate("best_config", config | {"search": read_search(record)}, 1, path)
    return config
