"""The bundled Space Invaders, as a batch for training and as a Gymnasium env."""

import copy
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal, get_args

import gymnasium as gym
import numpy as np

from rlx.common.quantities import Natural
from rlx.envs.batch import FIRST_ENV, EnvBatch, Indices, Outcome
from rlx.errors import RlxError, suggest
from rlx.games.invaders import blog_features, egocentric_features, rules
from rlx.games.invaders.rules import blog_reward

Observation = Literal["egocentric", "blog", "pixels"]

_BLOG_OWN_LASERS, _BLOG_ENEMY_LASERS = 3, 6
_MAX_TRACKED_LASERS = rules.MAX_ENEMY_LASERS


class _Fields(Sequence[np.ndarray]):
    """Pictures drawn when they are read: a megabyte each, hundreds would overflow the cache."""

    def __init__(self, games: np.ndarray) -> None:
        self._games = games

    def __len__(self) -> int:
        return len(self._games)

    def __getitem__(self, index: Any) -> Any:
        from rlx.games.invaders.drawing import draw_field  # late, as it brings in pygame

        return draw_field(self._games[index])


class Invaders(EnvBatch):
    """Space Invaders. `own_lasers` and `enemy_lasers` are how many the blog's features track."""

    events = ("reward", *rules.EVENTS, "potential_before", "potential_after")
    action_names = ("left", "right", "stay", "shoot")
    views = ("observation", "own_lasers", "enemy_lasers")
    steps_per_second = rules.TICKS_PER_SECOND // rules.TICKS_PER_STEP

    def __init__(
        self,
        observation: Observation = "egocentric",
        own_lasers: Natural = _BLOG_OWN_LASERS,
        enemy_lasers: Natural = _BLOG_ENEMY_LASERS,
    ) -> None:
        if observation not in get_args(Observation):
            raise RlxError(
                f"observation={observation!r} is not a view of Space Invaders. "
                + suggest(str(observation), get_args(Observation))
            )
        for name, count in (("own_lasers", own_lasers), ("enemy_lasers", enemy_lasers)):
            if not 0 <= count <= _MAX_TRACKED_LASERS:
                raise RlxError(
                    f"{name}={count} is out of range: use 0 to {_MAX_TRACKED_LASERS}. The field "
                    f"holds at most {rules.MAX_OWN_LASERS} of the player's lasers, and seldom "
                    "more than 12 of the enemies'."
                )
        self._observation = observation
        self._tracked_lasers = own_lasers, enemy_lasers
        self.action_space = gym.spaces.Discrete(len(rules.ACTIONS))
        if observation == "pixels":
            shape = (rules.FIELD_HEIGHT, rules.FIELD_WIDTH, 3)
            self.observation_space = gym.spaces.Box(0, 255, shape, np.uint8)
            seen_as = "pixels"
        elif observation == "blog":
            low, high = blog_features.bounds(own_lasers, enemy_lasers)
            self.observation_space = gym.spaces.Box(low, high)
            seen_as = f"the blog's {len(low)} features"
        else:
            low, high = egocentric_features.bounds()
            self.observation_space = gym.spaces.Box(low, high)
            seen_as = f"{len(low)} egocentric features"
        self.description = f"Space Invaders (bundled), seen as {seen_as}"
        self._clear()

    def unused_settings(self) -> dict[str, str]:
        names = () if self._observation == "blog" else ("own_lasers", "enemy_lasers")
        return dict.fromkeys(names, "only observation=blog reads it")

    def _clear(self) -> None:
        self._games = rules.new_games(0)
        self._high_scores = np.zeros(0, np.int64)  # of finished episodes
        self._episodes = np.zeros(0, np.int64)

    def resize(self, copies: int) -> None:
        extra = max(copies - len(self._games), 0)
        self._games = np.append(self._games, rules.new_games(extra))
        self._high_scores = np.pad(self._high_scores, (0, extra))
        self._episodes = np.pad(self._episodes, (0, extra))

    def reset(self, indices: Indices, seeds: np.ndarray) -> None:
        scores = self._games["totals"][indices, rules.ENEMY_KILLED]
        self._high_scores[indices] = np.maximum(self._high_scores[indices], scores)
        self._episodes[indices] += 1
        rules.reset(self._games, indices, seeds)

    def step(self, indices: Indices, actions: np.ndarray) -> Outcome:
        events = np.empty((len(indices), len(self.events)))
        events[:, -2] = egocentric_features.potential(self._games, indices)
        counts, dead, out_of_time, scores = rules.advance(
            self._games, indices, actions, rules.TICKS_PER_STEP
        )
        events[:, 0] = blog_reward(counts)
        events[:, 1:-2] = counts
        events[:, -1] = egocentric_features.potential(self._games, indices)
        return Outcome(events, dead, out_of_time, scores)

    def observe(self, indices: Indices) -> Sequence[np.ndarray] | np.ndarray:
        if self._observation == "egocentric":
            return egocentric_features.observe(self._games, indices)
        if self._observation == "blog":
            return blog_features.observe(self._games, indices, *self._tracked_lasers)
        return _Fields(self._games[indices])

    def watched(self) -> AbstractContextManager[EnvBatch]:
        """Fresh games, or the side panel would count the episodes that nobody watched."""
        fresh = copy.copy(self)
        fresh._clear()
        return nullcontext(fresh)

    def render(self, index: int) -> np.ndarray:
        from rlx.games.invaders.drawing import draw_window  # late, as it brings in pygame

        return draw_window(self._games[index], self._high_scores[index], self._episodes[index])


class InvadersEnv(gym.Env[np.ndarray, int]):
    """One game of `Invaders`, with the blog's rewards and, by default, its 24 features."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": Invaders.steps_per_second}  # noqa: RUF012
    views = Invaders.views

    def __init__(
        self,
        observation: Observation = "blog",
        own_lasers: Natural = _BLOG_OWN_LASERS,
        enemy_lasers: Natural = _BLOG_ENEMY_LASERS,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise RlxError(f"render_mode={render_mode!r} is not offered: use 'rgb_array' or None.")
        self.render_mode = render_mode
        self._batch = Invaders(observation, own_lasers, enemy_lasers)
        self._batch.resize(1)
        self.unused_settings = self._batch.unused_settings
        self.observation_space = self._batch.observation_space
        self.action_space = self._batch.action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        # A given seed passes straight through, so that it names the same episode as in a batch.
        episode_seed = self.np_random.integers(2**63) if seed is None else seed % 2**63
        self._batch.reset(FIRST_ENV, np.array([episode_seed], np.int64))
        return self._batch.observe(FIRST_ENV)[0], {"score": 0.0}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        outcome = self._batch.step(FIRST_ENV, np.array([int(action)]))
        events = dict(zip(Invaders.events, outcome.events[0].tolist(), strict=True))
        return (
            self._batch.observe(FIRST_ENV)[0],
            events["reward"],
            bool(outcome.terminated[0]),
            bool(outcome.truncated[0]),
            {"score": float(outcome.scores[0]), "events": events},
        )

    def render(self) -> Any:
        return self._batch.render(0) if self.render_mode else None
