"""`rlx compare DIR... [--out DIR]`: rank the settings of the runs under some folders."""

import argparse
import io
import os
import sys
from datetime import datetime
from pathlib import Path
from typing import NoReturn

from rlx.common.atomic import write_text
from rlx.common.console import count, printable
from rlx.errors import RlxError
from rlx.report.compare import page, spreadsheet
from rlx.report.compare.runs import find_runs
from rlx.report.compare.sections import sort_into_sections
from rlx.report.compare.terminal import print_tables


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise RlxError(f"{printable(message)}. Usage: rlx compare DIR... [--out DIR]")


def main(argv: list[str]) -> None:
    parser = _Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("folders", metavar="DIR", nargs="+", type=Path)
    parser.add_argument("--out", type=Path)
    arguments = parser.parse_intermixed_args(argv)
    fresh = Path("outputs", f"{datetime.now():%Y-%m-%d_%H-%M-%S_compare_%f}")
    out = (arguments.out or fresh).expanduser()
    page_path, csv_path = out / "comparison.html", out / "comparison.csv"
    if out.exists() and not out.is_dir():
        raise RlxError(f"--out {printable(str(out))} is a file. Give a folder.")
    _require_ours(page_path, page.OPENING)
    _require_ours(csv_path, spreadsheet.OPENING)

    found = find_runs(folder.expanduser() for folder in arguments.folders)
    for reason in found.skipped:
        print(f"Skipped: {printable(reason)}", file=sys.stderr)
    if found.copies:
        print(f"Left out {count(len(found.copies), 'copied run')}.", file=sys.stderr)
    if not found.runs:
        names = printable(", ".join(map(str, arguments.folders)))
        raise RlxError(
            f"No {'readable ' if found.skipped else ''}runs under {names}. "
            "Give a folder that training printed, or one above it."
        )

    sections = sort_into_sections(found.runs)
    out.mkdir(parents=True, exist_ok=True)
    write_text(csv_path, spreadsheet.render_csv(sections))
    write_text(page_path, page.render_page(sections, found))
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    print_tables(sections)
    print(f"Page: {printable(str(page_path))}\nCSV:  {printable(str(csv_path))}")


def _require_ours(path: Path, opening: str) -> None:
    """An earlier comparison is known by how it opens, and is the only thing to be replaced."""
    if not os.path.lexists(path):
        return
    if (
        path.is_symlink()
        or not path.is_file()
        or not path.read_bytes().startswith(opening.encode())
    ):
        raise RlxError(
            f"{printable(str(path))} exists, and rlx compare did not write it. "
            "Move it, or choose another --out."
        )
