"""The comparison as CSV: a row for each setting, with a column for each key that differs."""

import csv
import io
import re
from collections.abc import Sequence

from rlx.common.console import printable
from rlx.report.compare.sections import Section, Setting

COLUMNS = (
    "env",
    "rank",
    "setting",
    "seeds",
    "unfinished_runs",
    "repeated_runs",
    "iqm",
    "iqm_low",
    "iqm_high",
    "mean",
    "min",
    "max",
    "chance_beats_best",
    "verdict",
    "env_steps",
    "train_seconds",
    "folders",
)
OPENING = ",".join(COLUMNS)


def render_csv(sections: Sequence[Section]) -> str:
    keys = sorted({key for section in sections for key in section.differing})
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, [*COLUMNS, *(f"config.{key}" for key in keys)]))
    for section in sections:
        for setting in section.settings:
            row = {"env": section.title, **_summary(setting)}
            writer.writerow(map(_cell, [*map(row.get, COLUMNS), *map(setting.values.get, keys)]))
    return text.getvalue()


def _summary(setting: Setting) -> dict[str, str | float | None]:
    row: dict[str, str | float | None] = {
        "rank": setting.rank,
        "setting": setting.label,
        "seeds": len(setting.seeds),
        "unfinished_runs": len(setting.unfinished),
        "repeated_runs": setting.repeats,
        "iqm": setting.iqm,
        "env_steps": setting.env_steps,
        "train_seconds": setting.seconds,
        "folders": " | ".join(str(run.path) for run in setting.runs),
    }
    if setting.seeds:
        scores = setting.scores
        row |= {"mean": scores.mean(), "min": scores.min(), "max": scores.max()}
    else:
        row["verdict"] = "unfinished"
    if setting.interval:
        row["iqm_low"], row["iqm_high"] = setting.interval
    if duel := setting.against_best:
        row |= {"chance_beats_best": duel.chance, "verdict": duel.verdict}
    return row


def _cell(value: str | float | None) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if value is None:
        return ""
    if not isinstance(value, str):
        return f"{value:.12g}"
    text = printable(value)
    is_number = re.fullmatch(r"-[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?", text)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) and not is_number else text
