"""A trained agent with its preprocessing: raw observations in, the env's own actions out."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict, Space, Tuple

from rlx.agents.agent import Agent
from rlx.common.seeding import stream
from rlx.envs.batch import EnvBatch
from rlx.envs.checks import as_observation
from rlx.envs.spaces import is_picture
from rlx.envs.statistics import load_statistics
from rlx.errors import RlxError
from rlx.preprocess import Chain, Observer, Resize


class Policy:
    """Call `reset()` when an episode starts, then the policy itself on each raw observation."""

    def __init__(
        self, agent: Agent, chain: Chain, envs: EnvBatch, best: dict[str, Any], seed: int, hint: str
    ) -> None:
        """`best` is what `best.pt` holds. `hint` says how to make an env that fits."""
        agent.network.load_state_dict(best["weights"])
        self.agent = agent
        self.chain = chain
        self.seed = seed
        self.env_steps: int = best["env_steps"]
        self.env_state: dict[str, Any] = best["env_state"]
        self.ends: bool = best["ends"]
        """Whether an episode had ended in training by then."""
        self._hint = hint
        self._native_action = envs.native_action
        self._rng = stream(seed, "policy preprocessing")
        self._started = np.zeros(0, np.bool_)

    def reset(self, done: Sequence[bool] | np.ndarray | None = None) -> None:
        """Forget the previous episode's frames: in a batch, those of the envs that are `done`."""
        if done is None:
            self._started[:] = False
        elif len(self._started):
            self._started[np.asarray(done)] = False

    def __call__(self, observation: Any) -> Any:
        """An action; or, for a batch of observations as a vector env gives it, one for each."""
        space = self.chain.raw_space
        batch = _unbatched(space, observation)
        chosen = self.agent.act(self.see([observation] if batch is None else batch))
        actions = [self._native_action(one if one.ndim else one.item()) for one in chosen]
        return actions[0] if batch is None else _stacked(actions)

    def see(self, observations: Sequence[Any] | np.ndarray) -> np.ndarray:
        """Take each env's next raw observation. Gives the network's input [envs, time, *frame]."""
        space, count = self.chain.raw_space, len(observations)
        if is_picture(space) and Resize in map(type, self.chain.frame_steps.values()):
            shape = np.shape(observations[0])
            if shape != space.shape and len(shape) > 1 and shape[2:] == space.shape[2:]:
                space = Box(0, 255, shape, np.uint8)  # a window may have any size
        if space.shape is not None and np.size(observations[0]) != np.prod(space.shape):
            raise RlxError(
                f"This policy was trained on observations of shape {list(space.shape)}, but got "
                f"{list(np.shape(observations[0]))}. {self._hint}"
            )
        if count != len(self._started):
            self._observer = Observer(self.chain, count, self._rng)
            self._started = np.zeros(count, np.bool_)
        raw = [as_observation(space, one, first=False) for one in observations]
        for started, take in ((True, self._observer.push), (False, self._observer.start)):
            if len(indices := np.flatnonzero(self._started == started)):
                take(indices, [raw[index] for index in indices.tolist()])
        self._started[:] = True
        return self._observer.observations(np.arange(count))

    def load_statistics(self, env: gym.Env[Any, Any]) -> None:
        """Give the env's normalising wrappers the statistics of training, and freeze them."""
        load_statistics(env, self.env_state)


def _unbatched(space: Space[Any], value: Any) -> list[Any] | None:
    """The observations in a batch. None if `value` is a single one."""
    if isinstance(space, Dict | Tuple):
        if isinstance(value, list) and isinstance(value[0], Mapping | tuple):
            return value
        keys = list(space) if (is_dict := isinstance(space, Dict)) else range(len(space))
        parts: Any = [_unbatched(space[key], value[key]) for key in keys]  # type: ignore[index]
        if None in parts:
            return None
        rows = zip(*parts, strict=True)
        return [dict(zip(keys, row, strict=True)) for row in rows] if is_dict else list(rows)
    shape = np.shape(value)
    return list(value) if shape and shape[1:] == space.shape else None


def _stacked(actions: list[Any]) -> Any:
    if isinstance(actions[0], dict):
        return {key: _stacked([action[key] for action in actions]) for key in actions[0]}
    if isinstance(actions[0], tuple):
        return tuple(_stacked(list(part)) for part in zip(*actions, strict=True))
    return np.array(actions)
