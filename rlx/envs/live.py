"""The interface of a game that runs in real time."""

from abc import abstractmethod
from collections.abc import Callable

from rlx.envs.batch import EnvBatch


class LiveEnv(EnvBatch):
    """One copy of a game that does not wait for its player. Seeds mean nothing to it.

    Building it touches no display. The first `reset` finds or launches the game, and from then on
    all calls come from one thread. `step` sends its action at once, and returns at the next tick
    of a steady clock, or as soon as the game is over. Its events include "paused": the step spans
    a gap in play, so nothing may be learned from it. The window decides the real size of a frame;
    `observation_space` gives a typical one.

    The stop hotkey raises `Stopped` from `reset` or `step`.
    """

    while_waiting: Callable[[], None] = staticmethod(lambda: None)
    """Called many times a second during every wait. It may raise, to abandon the wait."""

    def single_copy(self) -> str:
        return "a live game has one window and one keyboard"

    def require_references(self) -> None:
        """Raise if the game cannot be played as described, without touching it."""

    @abstractmethod
    def release(self) -> None:
        """Let go of every key, since no step will follow for a while."""

    @abstractmethod
    def timing(self) -> dict[str, float]:
        """How well the clock has been kept so far. Always the same keys, and cheap to ask for."""
