"""Refuses a setting that the user gave and that would change nothing."""

from collections.abc import Iterable, Mapping, Sequence

from rlx.errors import RlxError
from rlx.tree import within


def require_effect(given: Iterable[str], jobs: Sequence[Mapping[str, str]]) -> None:
    """`jobs` has, for each job of the command, its unused settings with the reason."""
    for key in given:
        reasons = [[why for name, why in job.items() if within(key, [name])] for job in jobs]
        if all(reasons):
            raise RlxError(f"{key} has no effect: {reasons[0][0]}. Leave it out, or change that.")
