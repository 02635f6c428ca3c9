"""What rlx prints."""

import os
import sys


def say(*lines: str, error: bool = False) -> None:
    """Cannot cost a run: once the reader has gone, as `| tee` does on Ctrl+C, output is dropped."""
    stream = sys.stderr if error else sys.stdout
    try:
        print(*lines, sep="\n", file=stream, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def format_bytes(count: float) -> str:
    for unit in ("B", "KB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"
