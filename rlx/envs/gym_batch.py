"""Any Gymnasium env as an `EnvBatch`."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import gymnasium as gym
import numpy as np

from rlx.envs.actions import translate
from rlx.envs.batch import EnvBatch, Outcome, Rows
from rlx.lazy_picture import drawn
from rlx.spaces import is_picture


class GymBatch(EnvBatch):
    """Separate copies of an env, stepped one after another.

    An env may say more about itself, all of it optional: `events`, `mirrored_actions`,
    `action_names` and `description` as attributes, and `info["events"]` and `info["score"]` with
    each step. Without a score of its own, an episode scores the sum of the env's rewards.
    """

    def __init__(self, make_env: Callable[..., gym.Env[Any, Any]], unit_range: bool = True) -> None:
        self._make_env = make_env
        self._unit_range = unit_range
        self._envs = [first := self._new_env()]
        self._observations: dict[int, Any] = {}
        self._scores: dict[int, float] = {}

        def declared(name: str, default: Any) -> Any:
            return first.get_wrapper_attr(name) if first.has_wrapper_attr(name) else default

        self.observation_space = first.observation_space
        self.action_space, self._to_native = translate(first.action_space, unit_range)
        self.events = ("reward", *declared("events", ()))
        self.mirrored_actions = declared("mirrored_actions", None)
        if isinstance(names := declared("action_names", None), list | tuple):
            self.action_names = tuple(names)  # a stranger's env may mean something else by it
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
        make_env = functools.partial(self._make_env, render_mode="rgb_array")
        with closing(GymBatch(make_env, self._unit_range)) as envs:
            yield envs

    def render(self, row: int) -> np.ndarray | None:
        if self._envs[row].render_mode == "rgb_array":
            return np.asarray(self._envs[row].render())
        return drawn(self._observations[row]) if is_picture(self.observation_space) else None

    def native_action(self, action: Any) -> Any:
        return self._to_native(action)

    def close(self) -> None:
        for env in self._envs:
            env.close()
