"""Picks the command, and turns the user's mistakes into a message and an exit code."""

import errno
import gc
import importlib
import signal
import sys
import traceback
from typing import NoReturn

from rlx import __version__
from rlx.cli.help import COMMANDS, help_text
from rlx.errors import RlxError, Stopped, suggest


def main(argv: list[str] | None = None) -> None:
    gc.set_threshold(50_000)  # or a third of the start-up goes to walking torch's modules
    try:
        _dispatch(sys.argv[1:] if argv is None else argv)
    except RlxError as error:
        _fail(str(error))
    except Exception as error:
        _fail(_explain(error))
    except KeyboardInterrupt, Stopped:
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


def _explain(error: Exception) -> str:
    """Raises the error again if it is rlx's own bug, which needs its whole traceback."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"The disk is full ({error}). Free some space."
    from rlx.config.user_code import users_frames

    if frames := users_frames(error):
        lines = [*frames.format(), *traceback.format_exception_only(error)]
        return f"An error in code outside rlx:\n{''.join(lines).rstrip()}"
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}."
    raise error


def _fail(message: str, code: int = 1) -> NoReturn:
    print(f"rlx: {message}", file=sys.stderr)
    sys.exit(code)
