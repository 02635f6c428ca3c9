"""The comparison as a table for each game."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from rlx.common.console import count, printable, score_text
from rlx.report.compare.sections import Section, Setting

MOST_ROWS = 20
_PIPE_WIDTH = 1000  # so that a row stays on one line for grep


def print_tables(sections: Sequence[Section]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    for section in sections:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for name in ("#", "setting", "seeds", "IQM", "95% interval", "beats #1", "notes"):
            if name in ("setting", "notes"):
                table.add_column(name, overflow="fold")
            else:
                table.add_column(name, justify="right", no_wrap=True)
        for setting in section.settings[:MOST_ROWS]:
            table.add_row(*_row(setting))
        console.print(f"{printable(section.title)}: {section.size}", style="bold")
        console.print(table)
        if (rest := len(section.settings) - MOST_ROWS) > 0:
            console.print(f"The page and the CSV have {count(rest, 'more setting')}.")
        console.print(section.conclusion, end="\n\n")


def _row(setting: Setting) -> list[str]:
    duel = setting.against_best
    return [
        str(setting.rank or "-"),
        printable(setting.label),
        str(len(setting.seeds)),
        "-" if setting.iqm is None else score_text(setting.iqm),
        " to ".join(map(score_text, setting.interval or ())) or "-",
        f"{duel.chance:.0%}" if duel else "-",
        "; ".join([duel.verdict, *setting.caveats] if duel else setting.caveats),
    ]
