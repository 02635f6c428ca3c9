"""Sampling for an on-policy agent: every transition once, as soon as there are enough."""

from typing import Any

import numpy as np

from rlx.replay.uniform import Replay, Transitions


class Rollouts(Replay):
    """The latest frames have no link onward yet, so each return runs to the end of its rollout."""

    _taken = 0
    """The ring's count of frames at the last sample."""

    @staticmethod
    def capacity(batch_size: int, envs: int, history: int) -> int:
        """Half holds a rollout, even of one-step episodes, and half keeps its past whole."""
        return 4 * (batch_size + envs * history)

    @property
    def fresh(self) -> np.ndarray:
        """The slots that have been acted on since the last sample, or the latest of them."""
        ring = self.ring
        arrivals = np.arange(max(self._taken, ring.written - ring.capacity // 2), ring.written)
        back = ring.back[arrivals % ring.capacity]
        return (arrivals - back)[back > 0] % ring.capacity

    def sample(self, batch_size: int) -> Transitions:
        """All that are fresh. Envs step together, so those may be a few more than were asked."""
        self._rollout, self._taken = self.fresh, self.ring.written
        return super().sample(len(self._rollout))

    def _candidates(self, count: int) -> np.ndarray:
        return self._rollout

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"taken": self._taken}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._taken = state["taken"]
