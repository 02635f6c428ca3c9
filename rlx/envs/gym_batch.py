"""Any Gymnasium env as an `EnvBatch`."""

import copy
import functools
import inspect
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, TypeGuard

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple

from rlx.envs.batch import EnvBatch, Outcome, Rows
from rlx.lazy_picture import drawn
from rlx.spaces import is_picture

MAX_COMBINATIONS = 1024


class GymBatch(EnvBatch):
    """Separate copies of an env, stepped one after another.

    An env may say more about itself, all of it optional: `events`, `mirrored_actions` and
    `description` as attributes, and `info["events"]` and `info["score"]` with each step. Without
    a score of its own, an episode scores the sum of the env's rewards.
    """

    def __init__(self, make_env: Callable[..., gym.Env[Any, Any]]) -> None:
        self._make_env = make_env
        self._envs = [first := self._new_env()]
        self._observations: dict[int, Any] = {}
        self._scores: dict[int, float] = {}

        def declared(name: str, default: Any) -> Any:
            return first.get_wrapper_attr(name) if first.has_wrapper_attr(name) else default

        self.observation_space = first.observation_space
        self._choices = _list_choices(first.action_space)
        self._range = first.action_space if _is_range(first.action_space) else None
        self.action_space = first.action_space
        if self._choices:
            self.action_space = Discrete(len(self._choices))
        elif self._range is not None:
            self.action_space = Box(-1, 1, (self._range.low.size,))
        self.events = ("reward", *declared("events", ()))
        self.mirrored_actions = declared("mirrored_actions", None)
        self.description = declared("description", type(first.unwrapped).__name__)
        self.steps_per_second = first.metadata.get("render_fps") or 30

    def _new_env(self) -> gym.Env[Any, Any]:
        env: Any = self._make_env()
        if "lazy_pictures" in vars(type(env)):  # a subclass or a wrapper may expect arrays
            env.lazy_pictures = True
        return env

    def resize(self, copies: int) -> None:
        self._envs += [self._new_env() for _ in range(copies - len(self._envs))]

    def reset(self, rows: Rows, seeds: np.ndarray) -> None:
        for row, seed in zip(rows.tolist(), seeds.tolist(), strict=True):
            self._observations[row], _ = self._envs[row].reset(seed=seed)
            self._scores[row] = 0.0

    def step(self, rows: Rows, actions: np.ndarray) -> Outcome:
        names = self.events[1:]
        results = []
        for row, action in zip(rows.tolist(), map(self.native_action, actions), strict=True):
            self._observations[row], reward, ended, cut, info = self._envs[row].step(action)
            score = self._scores[row] = info.get("score", self._scores[row] + float(reward))
            events = info.get("events", {}) if names else {}
            results.append((ended, cut, score, reward, *(events.get(name, 0) for name in names)))
        table = np.array(results, np.float64)
        return Outcome(table[:, 3:], table[:, 0] > 0, table[:, 1] > 0, table[:, 2])

    def observe(self, rows: Rows) -> list[Any]:
        return [self._observations[row] for row in rows.tolist()]

    @contextmanager
    def watched(self) -> Iterator[EnvBatch]:
        """Copies made to render. Training's are not: LunarLander, for one, then keeps particles
        for the picture, and slows to a crawl unless it is drawn."""
        renders = "rgb_array" in self._envs[0].metadata.get("render_modes", ())
        if not (renders and "render_mode" in inspect.signature(self._make_env).parameters):
            yield self
            return
        with closing(GymBatch(functools.partial(self._make_env, render_mode="rgb_array"))) as envs:
            yield envs

    def render(self, row: int) -> np.ndarray | None:
        if self._envs[row].render_mode == "rgb_array":
            return np.asarray(self._envs[row].render())
        return drawn(self._observations[row]) if is_picture(self.observation_space) else None

    def native_action(self, action: Any) -> Any:
        if (space := self._range) is not None:
            share = (np.reshape(action, space.shape).astype(np.float64) + 1) / 2
            native = np.asarray((1 - share) * space.low + share * space.high, space.dtype)
            return native.clip(space.low, space.high, out=native)
        # A copy, since some envs edit their action in place.
        return copy.deepcopy(self._choices[action]) if self._choices else action

    def close(self) -> None:
        for env in self._envs:
            env.close()


def _is_range(space: gym.Space[Any]) -> TypeGuard[Box]:
    """Whether agents can see it as a vector that runs from -1 to 1."""
    return isinstance(space, Box) and space.low.dtype.kind == "f" and space.is_bounded()


def _list_choices(space: gym.Space[Any]) -> Sequence[Any]:
    """Every action of a discrete space, so that agents can number them from 0; else nothing."""
    if isinstance(space, Discrete):
        return range(space.start, space.start + space.n)
    if isinstance(space, MultiBinary):
        space = MultiDiscrete(np.full(space.shape, 2), np.int8)
    if isinstance(space, MultiDiscrete):
        offsets = _combine([range(count) for count in space.nvec.ravel()])
        return [space.start + np.array(one, space.dtype).reshape(space.shape) for one in offsets]
    if isinstance(space, Tuple):
        return _combine([_list_choices(part) for part in space.spaces])
    if isinstance(space, Dict):
        combinations = _combine([_list_choices(part) for part in space.values()])
        return [dict(zip(space.keys(), one, strict=True)) for one in combinations]
    return ()


def _combine(parts: list[Sequence[Any]]) -> list[tuple[Any, ...]]:
    """Every way to take one choice from each part; nothing if there are too many."""
    return list(itertools.product(*parts)) if math.prod(map(len, parts)) <= MAX_COMBINATIONS else []
