"""The vector env interface that training and evaluation use, and that of a real-time game."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar, NamedTuple

import gymnasium as gym
import numpy as np

from rlx.errors import RlxError

Indices = np.ndarray
"""Which copies of the env a call concerns: int64 [n], ascending."""
FIRST_ENV = np.zeros(1, np.int64)
"""The indices of a batch of one."""


class Outcome(NamedTuple):
    """The result of one step, for each copy that took it."""

    events: np.ndarray  # float64 [n, len(EnvBatch.events)]
    terminated: np.ndarray  # bool [n]: the game ended
    truncated: np.ndarray  # bool [n]: time ran out
    scores: np.ndarray  # float64 [n]: the game's own score so far
    infos: Sequence[Mapping[str, Any]] = ()  # each copy's `info`, if the env gives any

    def finite_scores(self) -> np.ndarray:
        if not np.isfinite(self.scores).all():
            raise RlxError("A score is NaN or infinite. Mend the env that produced it.")
        return self.scores


class EnvBatch(ABC):
    """Copies of an env that never reset on their own.

    Gymnasium's vector envs step every copy, every time. Stepping by index lets evaluation drop a
    finished game, and observing apart from stepping lets a resumed run replay its open episodes
    without drawing them.
    """

    observation_space: gym.Space[Any]
    action_space: gym.Space[Any]
    events: tuple[str, ...]
    """Names of the columns of `Outcome.events`. The first is "reward", the env's own."""
    mirrored_actions: tuple[int, ...] | None = None
    """What each action becomes when the picture is flipped left to right, if the game allows it.
    For continuous actions, the sign that each of their numbers then takes."""
    action_names: tuple[str, ...] = ()
    """Labels for the video, which otherwise numbers the actions."""
    description: str
    """One line that tells the user what is being played."""
    steps_per_second: float
    """The pace at which a person would watch it."""
    views: ClassVar[tuple[str, ...]] = ()
    """Constructor arguments that change how the game is seen, but not what a score means."""
    adjustable: ClassVar[tuple[str, ...]] = ()
    """Constructor arguments that may be edited in a run's config before it is resumed."""

    @abstractmethod
    def resize(self, copies: int) -> None:
        """Make copies 0 to `copies - 1` available. Each needs a `reset` before its first step."""

    @abstractmethod
    def reset(self, indices: Indices, seeds: np.ndarray) -> None:
        """Start an episode in each copy. Its seed and its actions decide all that happens in it."""

    @abstractmethod
    def step(self, indices: Indices, actions: np.ndarray) -> Outcome:
        """Take one action in each copy."""

    @abstractmethod
    def observe(self, indices: Indices) -> Sequence[Any] | np.ndarray:
        """The current raw observation of each copy. A picture may be a `LazyPicture`."""

    @abstractmethod
    def render(self, index: int) -> np.ndarray | None:
        """The game as a person sees it, RGB uint8 [height, width, 3]; None if it has no picture."""

    def watched(self) -> AbstractContextManager[EnvBatch]:
        """The batch on which to call `render`. It may end this one's open episodes."""
        return nullcontext(self)

    def native_action(self, action: Any) -> Any:
        """An agent's action as the env's own `step` takes it."""
        return action

    def unused_settings(self) -> dict[str, str]:
        """Constructor arguments that have no effect as things are set, each with the reason."""
        return {}

    def single_copy(self) -> str | None:
        """Why only one copy can exist or play at a time; None if many can. Ask before `reset`."""
        return None

    def stored_spaces(self) -> dict[str, Any] | None:
        """The env's own spaces as data, if a policy can be built from them with no env at hand."""
        return None

    def state_dict(self) -> dict[str, Any]:
        """The running statistics that the copies share, as plain values and NumPy arrays."""
        return {}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:  # noqa: B027 (most keep none)
        """Take over another batch's running statistics. An empty state changes nothing."""

    def frozen(self) -> AbstractContextManager[None]:
        """A context in which play does not update the running statistics."""
        return nullcontext()

    def close(self) -> None:  # noqa: B027 (most batches hold nothing to release)
        """Release windows, emulators and the like."""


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
