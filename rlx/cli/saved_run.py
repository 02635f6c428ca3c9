"""The arguments of the commands that take a run folder."""

import argparse
from pathlib import Path
from typing import Any


def parse_arguments(command: str, argv: list[str]) -> dict[str, Any]:
    """As keywords for the API."""
    parser = argparse.ArgumentParser(prog=f"rlx {command}", add_help=False)
    parser.add_argument("run", metavar="RUN")
    parser.add_argument("overrides", nargs="*", default=[])
    parser.add_argument("--trust", action="store_true")
    parser.add_argument("--config-dir", "-cd", metavar="DIR", type=Path)
    return vars(parser.parse_intermixed_args(argv))
