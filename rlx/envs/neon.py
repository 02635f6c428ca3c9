"""The bundled Neon game as a Gymnasium environment."""

import copy
from functools import lru_cache, partial
from typing import Any, Literal

import gymnasium as gym
import numpy as np

from rlx.common.quantities import Count
from rlx.envs.lazy_picture import LazyPicture
from rlx.errors import RlxError
from rlx.games.neon.drawing import draw, frame_size
from rlx.games.neon.rules import MAX_STEPS, Action, AnalogNeon, Neon, check_track


class NeonEnv(gym.Env[np.ndarray, Any]):
    """Raw RGB frames, and the paper's reward: 1 for each step survived after the first wall."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 3}  # noqa: RUF012 (as in gym.Env)
    events = ("alive", "crash")
    mirrored_actions: tuple[int, ...] = (1, 0, 2)
    action_names = tuple(action.name.lower() for action in Action)
    description = "Neon, the bundled stand-in for the commercial game Neon Drive"
    views = ("width", "height")
    rules = Neon
    lazy_pictures = False
    """`GymBatch` turns this on, so that only what a chain's crop keeps is ever drawn."""

    game: Neon
    """The current episode's state, for tests and scripted players. Agents get pixels only."""

    def __init__(
        self,
        track: Literal["random", "fixed"] = "random",
        width: Count = 640,
        height: Count | None = None,
        render_mode: Literal["rgb_array"] | None = None,
    ) -> None:
        check_track(track)
        if render_mode not in (None, "rgb_array"):
            raise RlxError(f"Neon has no render_mode '{render_mode}'. Use 'rgb_array' or None.")
        self.track = track
        self.width, self.height = frame_size(width, height)
        self.render_mode = render_mode
        # A shallow copy shares the frame-sized bounds, and still has a seed of its own.
        self.observation_space = copy.copy(_frame_space(self.width, self.height))
        self.action_space = self._action_space()
        self._steps = self._score = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self.game = self.rules(self.track, self.np_random)
        self._steps = self._score = 0
        return self._picture(), {"score": 0}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        self.game.step(self._steering(action))
        crashed = self.game.crashed
        alive = int(self.game.walls_passed > 0 and not crashed)
        self._steps += 1
        self._score += alive
        truncated = self._steps >= MAX_STEPS and not crashed
        info = {"score": self._score, "events": {"alive": alive, "crash": int(crashed)}}
        return self._picture(), float(alive), crashed, truncated, info

    def render(self) -> Any:
        return draw(self.game, self.width) if self.render_mode else None

    def _picture(self) -> Any:
        if not self.lazy_pictures:
            return draw(self.game, self.width)
        moment = partial(draw, copy.copy(self.game), self.width)
        return LazyPicture((self.height, self.width, 3), moment)

    def _action_space(self) -> gym.Space[Any]:
        return gym.spaces.Discrete(len(Action))

    def _steering(self, action: Any) -> float:
        if action not in range(len(Action)):
            raise RlxError(f"Neon has no action {action}. Use 0 (left), 1 (right) or 2 (no move).")
        return int(action)


class AnalogNeonEnv(NeonEnv):
    """The same with one continuous action: the wheel, from -1 for full left to 1 for full right."""

    mirrored_actions = (-1,)
    action_names = ("wheel",)
    description = "Neon with analog steering, a bundled game in the manner of Neon Drive"
    rules = AnalogNeon
    lazy_pictures = False  # `GymBatch` ignores an inherited one

    def _action_space(self) -> gym.Space[Any]:
        return gym.spaces.Box(-1, 1, (1,), np.float32)

    def _steering(self, action: Any) -> float:
        wheel = np.asarray(action, np.float64)
        if wheel.size != 1 or np.isnan(wheel.item()):
            raise RlxError(f"Analog Neon cannot steer by {action}. Give one number from -1 to 1.")
        return wheel.item()


@lru_cache(maxsize=2)
def _frame_space(width: int, height: int) -> gym.spaces.Box:
    return gym.spaces.Box(0, 255, (height, width, 3), np.uint8)
