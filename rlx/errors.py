"""The error that users are meant to read."""

import difflib
from collections.abc import Iterable

MOST_LISTED = 20


class RlxError(Exception):
    """A problem that the user can mend. The message names the cause and the remedy.

    The command line prints it without a traceback.
    """


class Diverged(RlxError):
    """Learning produced NaN or infinity."""

    def __str__(self) -> str:
        return f"{self.args[0]} Lower agent.lr or reward.scale, or set agent.optimizer.clip_norm."


class Pruned(Exception):
    """A search has seen enough of this run."""


class Stopped(BaseException):
    """The user asked to stop, by a signal or a hotkey, in the middle of a wait or an evaluation."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or all of them when none is near."""
    choices = sorted(choices)
    folded = {choice.lower(): choice for choice in choices}
    if nearest := difflib.get_close_matches(word.lower(), folded, n=1):
        return f"Did you mean '{folded[nearest[0]]}'?"
    if len(choices) > MOST_LISTED:
        return "Nothing is spelt like it."
    return f"Choose from: {', '.join(choices)}." if choices else "There are none to choose from."


def needs_extra(name: str) -> str:
    return f'needs the {name} extra. In the rlx folder, run: pip install -e ".[{name}]"'
