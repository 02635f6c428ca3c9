"""`rlx eval RUN [overrides]`: score a run's best policy, on its own env or a changed one."""

from rlx import api
from rlx.cli.saved_run import parse_arguments


def main(argv: list[str]) -> None:
    api.evaluate(**parse_arguments("eval", argv))
