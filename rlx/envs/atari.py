"""`env=atari`: an ale-py game under the wrappers that the DQN literature uses."""

from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np

from rlx.common.quantities import Count, Fraction, Natural
from rlx.errors import RlxError, needs_extra, suggest

EMULATOR_RATE = 60


class Atari(gym.Wrapper[np.ndarray, int, np.ndarray, int]):
    """No-op starts, frame skip with a maximum over two frames, 84x84 grey, and FIRE to serve.

    An episode is a whole game, so that scores compare with published ones. With `episodic_life`,
    a lost life ends the return for learning alone. Clipping and stacking are the reward scheme's
    and the chain's work.
    """

    events = ("life_lost",)
    views = ("frame_skip", "noop_max", "episodic_life")

    def __init__(
        self,
        id: str,
        frame_skip: Count,
        noop_max: Natural,
        sticky_actions: Fraction,
        episodic_life: bool,
    ) -> None:
        try:
            import ale_py
        except ImportError as error:
            raise RlxError(f"env=atari {needs_extra('atari')}") from error
        ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
        games = [name for name, spec in gym.registry.items() if "ale_py" in str(spec.entry_point)]
        name = id if id in games else f"ALE/{id.removeprefix('ALE/').removesuffix('-v5')}-v5"
        if name not in games:
            raise RlxError(f"env.id={id} is not an Atari game. {suggest(name, games)}")
        game = gym.make(
            name,
            frameskip=1,
            repeat_action_probability=sticky_actions,
            obs_type="grayscale",
            render_mode="rgb_array",
            disable_env_checker=True,
        )
        meanings = game.get_wrapper_attr("get_action_meanings")()
        self._has_noop = "NOOP" in meanings  # Backgammon and Video Checkers have none
        super().__init__(
            gym.wrappers.AtariPreprocessing(game, noop_max * self._has_noop, frame_skip)
        )
        self.description = f"Atari's {name}"
        self.metadata = {**game.metadata, "render_fps": EMULATOR_RATE / frame_skip}
        self._fire = meanings.index("FIRE") if "FIRE" in meanings else None
        self._episodic_life = episodic_life
        self._lives = 0

    def unused_settings(self) -> dict[str, str]:
        return {} if self._has_noop else {"noop_max": "this game has no no-op action"}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        frame, info = self.env.reset(seed=seed, options=options)
        if self._fire is not None:
            frame, _, _, _, info = self.env.step(self._fire)
        self._lives = info["lives"]
        return frame, info

    def step(self, action: int) -> tuple[np.ndarray, SupportsFloat, bool, bool, dict[str, Any]]:
        frame, reward, terminated, truncated, info = self.env.step(action)
        life_lost = info["lives"] < self._lives
        if life_lost and self._fire is not None and not (terminated or truncated):
            frame, more, terminated, truncated, info = self.env.step(self._fire)
            reward = float(reward) + float(more)
        self._lives = info["lives"]
        info["events"] = {"life_lost": life_lost and self._episodic_life}
        return frame, reward, terminated, truncated, info
