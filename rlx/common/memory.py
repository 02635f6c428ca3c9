"""How much memory there is, and giving it back.

A replay's pages are claimed as it fills, so the kernel would refuse one that is too large only
hours later.
"""

import atexit
import functools
import gc
from collections.abc import Iterator
from pathlib import Path

import psutil

from rlx.common.console import format_bytes
from rlx.errors import RlxError

CGROUPS = Path("/sys/fs/cgroup")
OWN_CGROUP = Path("/proc/self/cgroup")


def available_memory() -> int:
    """Free memory, or less inside a container or a cluster job with a limit of its own."""
    used = psutil.Process().memory_info().rss
    left = [max(0, limit - used) for limit in _cgroup_limits()]
    return min([psutil.virtual_memory().available, *left])


def _cgroup_limits() -> Iterator[int]:
    """The memory limits of this process's control groups and their parents, in version 2 or 1."""
    for line in OWN_CGROUP.read_text().splitlines() if OWN_CGROUP.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        group = Path(path.lstrip("/"))
        for folder in (group, *group.parents):
            file = CGROUPS / controllers / folder / name
            if file.exists() and (limit := file.read_text().strip()).isdigit():
                yield int(limit)


def require_memory(setting: str, steps: int, slot_bytes: int) -> None:
    needed, available = steps * slot_bytes, available_memory()
    if needed > available:
        raise RlxError(
            f"{setting}={steps} needs {format_bytes(needed)} of memory "
            f"({format_bytes(slot_bytes)} a step), but {format_bytes(available)} is available. "
            f"Use a value below {available // slot_bytes:,}, or smaller frames."
        )


def free_earlier_runs() -> None:
    """Between the jobs of a grid or a search. A Trainer leaves its replay in a reference cycle."""
    _freeze_imports()
    gc.collect()


@functools.cache
def _freeze_imports() -> None:
    """So that no collection walks through all of torch's modules again."""
    gc.freeze()
    atexit.register(gc.unfreeze)  # or Triton, which torch imports, reports its objects as leaked
