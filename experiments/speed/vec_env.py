"""rlx's envs, preprocessing and rewards, handed to Stable-Baselines3 a batch at a time."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from rlx.common.seeding import episode_seeds, stream
from rlx.config import build_env
from rlx.config.settings import Settings
from rlx.preprocess import Observer


class BatchVecEnv(VecEnv):
    """Saves the peer DummyVecEnv's loop over games, its copies and the Monitor wrapper."""

    def __init__(self, settings: Settings, copies: int) -> None:
        self.envs = build_env.make_envs(settings)
        self.envs.resize(copies)
        chain = build_env.make_chain(settings, self.envs)
        self.reward = build_env.make_reward(settings, self.envs)
        self.observer = Observer(chain, copies, stream(settings.seed, "preprocessing"))
        self.rows = np.arange(copies)
        self.rng = stream(settings.seed, "episodes")
        super().__init__(copies, chain.space, self.envs.action_space)

    def reset(self) -> np.ndarray:
        return self._begin(self.rows)

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        outcome = self.envs.step(self.rows, self._actions)
        self.observer.push(self.rows, self.envs.observe(self.rows))
        observations = self.observer.observations(self.rows)
        dones = outcome.terminated | outcome.truncated
        infos: list[dict[str, Any]] = [{}] * self.num_envs  # only ever read
        if len(ended := np.flatnonzero(dones)):
            for row in ended:
                infos[row] = {
                    "terminal_observation": observations[row].copy(),
                    "TimeLimit.truncated": not outcome.terminated[row],
                }
            observations[ended] = self._begin(ended)
        return observations, self.reward(outcome).astype(np.float32), dones, infos

    def _begin(self, rows: np.ndarray) -> np.ndarray:
        self.envs.reset(rows, episode_seeds(self.rng, "training", len(rows)))
        self.observer.start(rows, self.envs.observe(rows))
        return self.observer.observations(rows)

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[None]:
        return [None] * self.num_envs  # asked for `render_mode` alone

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def set_attr(self, *_: Any, **__: Any) -> None:
        raise NotImplementedError

    def env_method(self, *_: Any, **__: Any) -> list[Any]:
        raise NotImplementedError
