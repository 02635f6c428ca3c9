"""Picks the command, and turns the user's mistakes into a message and an exit code."""

import errno
import importlib
import signal
import sys
from typing import NoReturn

from rlx import __version__, garbage
from rlx.cli.help import COMMANDS, help_text
from rlx.errors import RlxError, Stopped, suggest


def main(argv: list[str] | None = None) -> None:
    garbage.collect_seldom()
    try:
        _dispatch(sys.argv[1:] if argv is None else argv)
    except RlxError as error:
        _fail(str(error))
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            if error.filename is None:
                raise
            _fail(f"{error.filename}: {error.strerror}.")
        _fail(
            f"The disk is full ({error}). The last whole checkpoint is kept: "
            "free some space, then use `rlx resume`."
        )
    except (KeyboardInterrupt, Stopped):
        _fail("Interrupted.", 128 + signal.SIGINT)


def _dispatch(argv: list[str]) -> None:
    if {"-h", "--help"} & set(argv) or argv[:1] == ["help"]:
        print(help_text())
        return
    if argv == ["--version"]:
        print(f"rlx {__version__}")
        return
    command = "train"
    if argv and "=" not in argv[0] and not argv[0].startswith(("-", "~")):
        command, *argv = argv
        if command not in COMMANDS:
            raise RlxError(
                f"'{command}' is not a command. {suggest(command, COMMANDS)} "
                "Settings are written key=value; see rlx --help."
            )
    importlib.import_module(f"rlx.cli.{command}").main(argv)


def _fail(message: str, code: int = 1) -> NoReturn:
    print(f"rlx: {message}", file=sys.stderr)
    sys.exit(code)
