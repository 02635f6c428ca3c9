"""One ring buffer of named columns that all envs write to, in order of arrival."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box, Space

from rlx.common.memory import require_memory
from rlx.errors import RlxError

BUILT_IN = ("frames", "actions", "rewards", "terminal", "back", "onward")


class Transition(NamedTuple):
    """One step of some envs. With no columns, the frames begin new episodes."""

    envs: np.ndarray  # [n]: their indices
    frames: np.ndarray  # [n, *frame]: what each sees now
    columns: Mapping[str, np.ndarray]  # [n, ...] each: actions, rewards, terminal and any extras


class Storage:
    """A slot holds a frame, what was done on seeing it, and links to its episode's neighbours.

    Frame stacks, n-step returns and sequences follow those links, so each frame is stored once,
    and none of them can cross a reset or stray into another env's episode. An episode's last frame
    takes a slot too, with no link onward: a time limit bootstraps from it.
    """

    def __init__(self, capacity: int, frame_space: Box, action_space: Space[Any], num_envs: int):
        self.capacity = capacity
        self.written = 0
        self.columns = {
            "frames": np.zeros((capacity, *frame_space.shape), frame_space.dtype),
            "actions": np.zeros((capacity, *(action_space.shape or ())), action_space.dtype),
            "rewards": np.zeros(capacity, np.float32),
            "terminal": np.zeros(capacity, np.bool_),
            "back": np.zeros(capacity, np.int32),  # slots to the previous frame; 0 at a start
            "onward": np.zeros(capacity, np.int32),  # slots to the next frame; 0 until there is one
        }
        self.frames, self.actions, self.rewards, self.terminal, self.back, self.onward = (
            self.columns.values()
        )
        self.extras: dict[str, np.ndarray] = {}
        """The other columns. Each is made when its first values arrive."""
        self.heads = np.zeros(num_envs, np.int64)
        """The slot of each env's latest frame."""

    @property
    def step_bytes(self) -> int:
        return sum(column[0].nbytes for column in self.columns.values())

    def __len__(self) -> int:
        return min(self.written, self.capacity)

    def add(self, transition: Transition) -> None:
        envs, frames, columns = transition
        acted = self.heads[envs]
        slots = np.arange(self.written, self.written + len(envs)) % self.capacity
        self.written += len(envs)
        self.frames[slots] = frames
        self.onward[slots] = 0
        self.heads[envs] = slots
        if not columns:
            self.back[slots] = 0
            return
        self.onward[acted] = self.back[slots] = (slots - acted) % self.capacity
        for name, values in columns.items():
            column = self.columns.get(name)
            if column is None or (name in self.extras and values.dtype != column.dtype):
                column = self._make_room(name, values)
            column[acted] = values

    def _make_room(self, name: str, values: np.ndarray) -> np.ndarray:
        """An extra's column, which widens if need be: a first value of 0 may be followed by 0.5."""
        if values.dtype.kind not in "biuf":
            raise RlxError(f"The extra '{name}' must be numbers, but holds {values[0]!r}.")
        column = self.extras.get(name)
        dtype = values.dtype if column is None else np.promote_types(column.dtype, values.dtype)
        if dtype.kind == "f":
            dtype = np.dtype(np.float32)  # as networks are
        if column is None:
            require_memory("replay.capacity", self.capacity, values[0].size * dtype.itemsize)
            column = np.zeros((self.capacity, *values.shape[1:]), dtype)
        self.columns[name] = self.extras[name] = column.astype(dtype, copy=False)
        return self.columns[name]

    def state_dict(self) -> dict[str, Any]:
        """Views of the filled part, not copies: saving must not double the memory."""
        filled = {name: column[: len(self)] for name, column in self.columns.items()}
        extras = {name: filled.pop(name) for name in self.extras}
        return {"written": self.written, "heads": self.heads, "extras": extras, **filled}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.written = state["written"]
        self.heads[:] = state["heads"]
        for name in BUILT_IN:
            self.columns[name][: len(self)] = state[name]
        for name, values in state["extras"].items():
            self._make_room(name, values)[: len(self)] = values
        # Compiled code follows these links unchecked.
        for links in (self.back, self.onward, self.heads):
            if links.min() < 0 or links.max() >= self.capacity:
                raise ValueError("the replay's links point outside it")
