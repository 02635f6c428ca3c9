"""Saves open episodes as their seeds and actions, and restores them by playing those again.

No env needs code to save its state, and a checkpoint holds no pickled env.
"""

import zlib
from typing import Any

import numpy as np
from gymnasium.spaces import flatten

from rlx.envs.batch import EnvBatch, Indices


class Journal:
    def __init__(self, envs: EnvBatch, copies: int) -> None:
        self.envs = envs
        self.seeds = np.zeros(copies, np.int64)
        self.lengths = np.zeros(copies, np.int64)
        space = envs.action_space
        self.actions = np.zeros((copies, 64, *(space.shape or ())), space.dtype)

    def begin(self, rows: Indices, seeds: np.ndarray) -> None:
        self.seeds[rows] = seeds
        self.lengths[rows] = 0

    def record(self, rows: Indices, actions: np.ndarray) -> None:
        lengths = self.lengths[rows]
        if lengths.max() == self.actions.shape[1]:
            self.actions = np.concatenate([self.actions, np.zeros_like(self.actions)], axis=1)
        self.actions[rows, lengths] = actions
        self.lengths[rows] = lengths + 1

    def state_dict(self) -> dict[str, Any]:
        state = {"seeds": self.seeds, "lengths": self.lengths, "actions": self.actions}
        return state | {"fingerprints": self._fingerprints()}

    def restore(self, state: dict[str, Any]) -> Indices:
        """Replay the open episodes, and return the rows that did not end up where they were."""
        self.seeds[:], self.lengths[:] = state["seeds"], state["lengths"]
        self.actions = state["actions"].copy()
        self.envs.reset(np.arange(len(self.seeds)), self.seeds)
        strayed = np.zeros(len(self.seeds), bool)
        for time in range(self.lengths.max()):
            rows = np.flatnonzero((time < self.lengths) & ~strayed)
            if len(rows):
                outcome = self.envs.step(rows, self.actions[rows, time])
                strayed[rows] = outcome.terminated | outcome.truncated
        return np.flatnonzero(strayed | (self._fingerprints() != state["fingerprints"]))

    def _fingerprints(self) -> np.ndarray:
        space = self.envs.observation_space
        raw = self.envs.observe(np.arange(len(self.seeds)))
        return np.array([zlib.crc32(np.asarray(flatten(space, one)).tobytes()) for one in raw])
