"""One copy of a Gymnasium env, checked and scored, and a test of whether two can play at once."""

import copy
import pickle
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict
from gymnasium.wrappers import ClipReward, TransformReward

from rlx.common.seeding import global_seed
from rlx.envs.checks import as_number, as_observation, old_api, raised_by_user
from rlx.envs.lazy_picture import drawn
from rlx.envs.spaces import has_fixed_size, translate
from rlx.envs.statistics import layers
from rlx.errors import RlxError


class GymCopy:
    """Holds the env's latest observation, and the score of its episode so far."""

    observation: Any

    def __init__(self, env: Any) -> None:
        self.env = env
        if "lazy_pictures" in vars(type(env)):  # a subclass or a wrapper may expect arrays
            env.lazy_pictures = True
        self.observation_space = space = env.observation_space
        self.left_out: list[str] = []
        """Fields of a Dict observation that hold free text, as MiniGrid's mission does."""
        if isinstance(space, Dict):
            self.left_out = [key for key, part in space.items() if _is_free_text(part)]
        if self.left_out:
            self.observation_space = Dict([x for x in space.items() if x[0] not in self.left_out])
        nested = layers(env)
        self._true_rewards = None
        if wrapper := next(filter(_sees_true_rewards, nested[1:]), None):
            wrapper.env = self._true_rewards = _RewardSum(wrapper.env)
        self._normalisers = [layer for layer in nested if hasattr(layer, "return_rms")]
        self._first = True
        self._usual = (space.dtype, space.shape) if isinstance(space, Box) else None

    def reset(self, seed: int) -> None:
        try:
            result = self.env.reset(seed=seed)
        except (TypeError, ValueError) as error:
            if raised_by_user(error):
                raise
            if keyword := re.search(r"reset\(\) .*argument '(seed|options)'", str(error)):
                raise old_api(f"reset takes no `{keyword[1]}`") from None
            if not re.search(r"unpack (\(expected 2|non-iterable)", str(error)):
                raise
            result = None  # a wrapper could not unpack it
        match result:
            case (observation, Mapping() | None):
                self.observation = as_observation(self.observation_space, observation, self._first)
            case _:
                raise old_api("reset does not return (observation, info)")
        self.score = 0.0
        if self._true_rewards:
            self._true_rewards.take()
        for wrapper in self._normalisers:  # or an episode would depend on the one before it
            if hasattr(wrapper, "discounted_reward"):
                wrapper.discounted_reward = wrapper.discounted_reward * 0

    def step(self, action: Any) -> tuple[float, bool, bool, Mapping[str, Any]]:
        """The reward, terminated, truncated and info."""
        try:
            observation, reward, terminated, truncated, info = self.env.step(action)
        except (TypeError, ValueError) as error:
            if raised_by_user(error) or "unpack" not in str(error):
                raise
            if "got 4" in str(error):
                raise old_api("step returns 4 values") from None
            raise RlxError(
                "The env's step must return (observation, reward, terminated, truncated, info): "
                f"{error}."
            ) from None
        is_array = type(observation) is np.ndarray
        if self._first or not (is_array and (observation.dtype, observation.shape) == self._usual):
            observation = as_observation(self.observation_space, observation, self._first)
        self.observation, self._first = observation, False
        reward = as_number(reward, "reward")
        if type(terminated) is not bool or type(truncated) is not bool:
            terminated = as_number(terminated, "terminated") > 0
            truncated = as_number(truncated, "truncated") > 0
        if type(info) is not dict and not isinstance(info, Mapping):
            raise RlxError(f"The env's step gave info={info!r}. It must be a dict, such as {{}}.")

        self.score += self._true_rewards.take() if self._true_rewards else reward
        if "score" in info:
            self.score = as_number(info["score"], 'info["score"]')
        elif (terminated or truncated) and not self._true_rewards:
            match info:
                case {"episode": {"r": recorded}}:  # by a recorder of the user's own
                    self.score = as_number(recorded, 'info["episode"]["r"]')
        return reward, terminated, truncated, info


def _is_free_text(space: gym.Space[Any]) -> bool:
    return not has_fixed_size(space) and space.dtype is not None and space.dtype.kind == "U"


def _sees_true_rewards(wrapper: Any) -> bool:
    """Whether it records the return, or normalises, clips or scales rewards. Shaping is none."""
    if isinstance(wrapper, ClipReward) or {"episode_returns", "return_rms"} & vars(wrapper).keys():
        return True
    with suppress(Exception):  # a function that cannot take these is no plain scaling
        return isinstance(wrapper, TransformReward) and bool(
            wrapper.func(0.0) == 0 < float(wrapper.func(1.0))
        )
    return False


class _RewardSum(gym.Wrapper[Any, Any, Any, Any]):
    """Adds up the rewards beneath a wrapper. Unlike info["episode"], it serves a cut episode."""

    _sum = 0.0

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._sum += as_number(reward, "reward")
        return observation, reward, terminated, truncated, info

    def take(self) -> float:
        """The sum since the last call."""
        total, self._sum = self._sum, 0.0
        return total


STEPS = 8
ROUNDS = 5
"""Of the test. Each makes it four times less likely to mistake an env that ignores its seed."""


def share_a_world(first: GymCopy, second: GymCopy, alone: tuple[Any, Any]) -> bool:
    """Whether `first` always repeats its `trace` alone, and never does while `second` plays.

    An env that ignores its seed repeats no observations, but may still end at the same steps.
    """
    suspect = {0, 1}
    for _ in range(ROUNDS):
        for other in (second, None):
            again = trace(first, other)
            suspect = {part for part in suspect if (again[part] == alone[part]) == (other is None)}
            if not suspect:
                return False
    return True


def trace(env: GymCopy, other: GymCopy | None = None) -> tuple[Any, Any]:
    """What a fixed list of seeds and actions gives: all results, and the episodes' ends alone."""
    playing, disturbing = _play(env, 0), _play(other, STEPS + 1) if other else None
    results, ends = [], []
    for time in range(STEPS + 1):
        with global_seed(time):  # so that copies may draw from the global streams
            reward, over = next(playing)
            results.append(pickle.dumps((drawn(env.observation), reward)))
            ends.append(over)
            if disturbing:
                next(disturbing)
    return results, ends


def _play(env: GymCopy, seed: int) -> Iterator[tuple[float, bool]]:
    """One reset or one step at a time."""
    actions, to_native = translate(copy.deepcopy(env.env.action_space), unit_range=True)
    actions.seed(seed)
    while True:
        env.reset(seed := seed + 1)
        yield 0, (over := False)
        while not over:
            reward, terminated, truncated, _ = env.step(to_native(actions.sample()))
            yield reward, (over := terminated or truncated)
