"""What rlx prints, and how it words numbers and names."""

import functools
import math
import os
import sys


def say(*lines: str, error: bool = False) -> None:
    """Cannot cost a run: once the reader has gone, as `| tee` does on Ctrl+C, output is dropped."""
    stream = sys.stderr if error else sys.stdout
    try:
        print(*lines, sep="\n", file=stream, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


warn = functools.partial(say, error=True)


def format_bytes(count: float) -> str:
    for unit in ("B", "KB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"


def score_text(score: float, *others: float) -> str:
    """With three digits or more, and as many as it takes to tell it from `others`."""
    size = max(map(abs, (score, *others)))
    least = 1 if size >= 10 or not size else 2 - math.floor(math.log10(size))
    distinct = {score, *others}
    for decimals in range(least, least + 6):
        if len({f"{value:.{decimals}f}" for value in distinct}) == len(distinct):
            break
    else:
        decimals = least
    return f"{score:,.{decimals}f}"


def printable(text: str) -> str:
    """Spells out control characters, so that a name can neither steer a terminal nor hide."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
