"""`rlx resume RUN [steps=N]`: continue from the last checkpoint."""

from rlx import api
from rlx.cli.saved_run import parse_arguments


def main(argv: list[str]) -> None:
    api.resume(**parse_arguments("resume", argv))
