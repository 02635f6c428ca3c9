"""One of a run's logs. Its rows live in a JSON Lines file, and a CSV is a copy for people.

rlx never reads the CSV back, since a spreadsheet may have sorted it or saved it in another way.
"""

import csv
import io
import json
import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from rlx.common.atomic import write_text
from rlx.common.console import warn
from rlx.errors import RlxError

type Row = dict[str, float]


def read_rows(path: Path) -> list[Row]:
    try:
        lines = path.read_bytes().split(b"\n")[:-1]  # a killed run may have left half a line
        return json.loads(b"[%b]" % b",".join(lines))
    except FileNotFoundError:
        return []
    except ValueError as error:
        raise RlxError(f"{path} is damaged. Restore it from a copy, or delete it.") from error


class Table:
    def __init__(self, path: Path, copy: Path, columns: Iterable[str]) -> None:
        self.path = path
        self.copy = copy
        self.columns = list(columns)
        """Grows when a row brings a new one."""
        self.rows = 0

    def append(self, rows: Sequence[Row]) -> None:
        if any(name not in self.columns for row in rows[:1] for name in row):
            self.reset([*(earlier := read_rows(self.path)), *rows], earlier)
            return
        self.rows += len(rows)
        with self.path.open("ab") as file:
            file.write(_as_json(rows).encode())
        if self.copy.exists():
            with self.copy.open("ab") as file:
                file.write(self._as_csv(rows).encode())

    def sync(self) -> int:
        """The number of rows, all of them now on disk: a checkpoint counts on them."""
        with self.path.open("ab") as file:
            os.fsync(file.fileno())
        return self.rows

    def reset(self, rows: Sequence[Row], earlier: Sequence[Row] = ()) -> None:
        """Hold just `rows`. A CSV that has more in it than the `earlier` rows is set aside."""
        if self.copy.exists() and not self._is_copy_of(earlier):
            kept = self.copy.rename(self.copy.with_suffix(f".{time.time_ns()}.bak"))
            warn(f"{self.copy} was edited, so it is written anew. Yours is now {kept}.")
        self.columns = list(dict.fromkeys([*self.columns, *(name for row in rows for name in row)]))
        self.rows = len(rows)
        self.path.parent.mkdir(exist_ok=True)
        write_text(self.path, _as_json(rows))
        write_text(self.copy, f"{','.join(self.columns)}\n{self._as_csv(rows)}")

    def _is_copy_of(self, rows: Sequence[Row]) -> bool:
        try:
            with self.copy.open(encoding="utf-8-sig", newline="") as file:
                cells = csv.DictReader(file)
                copied = [{name: float(x) for name, x in row.items() if x} for row in cells]
        except ValueError, TypeError, csv.Error:
            return False
        return copied == list(rows[: len(copied)])

    def _as_csv(self, rows: Sequence[Row]) -> str:
        text = io.StringIO()
        csv.DictWriter(text, self.columns, lineterminator="\n").writerows(rows)
        return text.getvalue()


def _as_json(rows: Sequence[Row]) -> str:
    return "".join(f"{json.dumps(row, separators=(',', ':'))}\n" for row in rows)
