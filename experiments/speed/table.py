"""Turns the raw results into a Markdown table."""

import math
import statistics
from typing import Any, NamedTuple

UNITS = {
    "steps_per_second": "Steps/s,",
    "seconds": "Seconds",
    "steps": "Steps",
    "bytes_per_step": "Bytes a step,",
    "microseconds": "Microseconds,",
}
HEADER = ("measure", "rlx", "peer", "ratio", "start-up s (rlx, peer)")


class Summary(NamedTuple):
    name: str
    median: float
    at_least: float  # the median, with each seed that never arrived counted where it stopped
    text: str
    startup: str


def render(results: dict[str, Any]) -> str:
    lines = [HEADER, ("---",) * len(HEADER)]
    lines += [_line(row, one) for row in results.values() for one in row["comparisons"]]
    table = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    conditions: dict[str, list[str]] = {}
    for name, row in results.items():
        conditions.setdefault(_describe(row["conditions"]), []).append(name)
    notes = [
        "Medians (least to most). A ratio above 1 favours rlx. Training time leaves out "
        "evaluation and start-up, which includes imports and compilation. W&B is off.",
        *(f"{', '.join(names)}: {text}" for text, names in conditions.items()),
        *(_rules(name, row) for name, row in results.items()),
    ]
    return "\n".join([table, "", *(f"- {note}" for note in notes if note)])


def _line(row: dict[str, Any], comparison: dict[str, Any]) -> tuple[str, ...]:
    figure = comparison["figure"]
    ours, *peers = (
        _summarise(name, row["samples"][name], figure)
        for name in (comparison["ours"], *comparison["peers"])
    )
    if figure == "steps_per_second":
        peer = max(peers, key=lambda one: one.median)
        ratio = ours.median / peer.median
    else:
        peer = min(peers, key=lambda one: (one.median, one.at_least))
        ratio = (peer.median if math.isfinite(peer.median) else peer.at_least) / ours.median
    shown = f"{ratio:.2f}x"
    if math.isinf(ours.median):
        shown = "-"
    elif math.isinf(peer.median):
        shown = f"more than {shown}"
    return (
        f"{UNITS[figure]} {row['title']}",
        ours.text + ours.name.removeprefix("rlx"),
        f"{peer.text} {peer.name}",
        shown,
        ours.startup and f"{ours.startup}, {peer.startup}",
    )


def _summarise(name: str, samples: list[dict[str, Any]], figure: str) -> Summary:
    values = [math.inf if one[figure] is None else one[figure] for one in samples]
    floors = [one["last"][figure] if one[figure] is None else one[figure] for one in samples]
    text = _number(median := statistics.median(values))
    if len(values) > 1:
        text += f" ({_number(min(values))} to {_number(max(values))})"
    startups = [one["startup_seconds"] for one in samples if "startup_seconds" in one]
    startup = f"{statistics.median(startups):.1f}" if startups else ""
    return Summary(name, median, statistics.median(floors), text, startup)


def _number(value: float) -> str:
    if math.isinf(value):
        return "never"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _describe(conditions: dict[str, Any]) -> str:
    lanes = conditions["lanes"]
    parts = [
        conditions["processor"],
        "one thread",
        f"{lanes} measurements at once, each on its own core" if lanes > 1 else "one at a time",
        f"{conditions['clock']} time",
    ]
    return ", ".join(parts) + (
        ". QUICK: these figures mean nothing." if conditions["quick"] else "."
    )


def _rules(name: str, row: dict[str, Any]) -> str:
    if (goal := row["contenders"].get("rlx", {}).get("goal")) is None:
        return ""
    return (
        f"{name}: {len(row['samples']['rlx'])} seeds, {goal['episodes']} episodes every "
        f"{goal['every']:,} steps; never means not within {goal['cap_seconds']} s, "
        "or the tool's own budget of steps."
    )
