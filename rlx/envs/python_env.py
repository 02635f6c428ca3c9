"""Envs that a program hands to rlx, and rlx's envs as a program gets them."""

import functools
import hashlib
import inspect
import json
from collections.abc import Callable
from contextlib import closing
from typing import Any

import gymnasium as gym
import numpy as np

from rlx.envs.batch import FIRST_ENV, EnvBatch
from rlx.envs.gym_batch import GymBatch
from rlx.envs.lazy_picture import drawn
from rlx.envs.spaces import space_from_data
from rlx.envs.statistics import layers
from rlx.errors import RlxError

type PythonEnv = gym.Env[Any, Any] | Callable[[], gym.Env[Any, Any]]


class FromPython(gym.Env[Any, Any]):
    """Stands in a run's config for an env that only the program which trained it can make."""

    TARGET = f"{__name__}.FromPython"

    def __init__(self, id: str, env_class: str, digest: str) -> None:
        raise RlxError(
            f"This run's env, {id}, came from Python. Pass it again, as in "
            "rlx.resume(RUN, env=...) or rlx.evaluate(RUN, env=...)."
        )


def describe_env(source: PythonEnv) -> dict[str, Any]:
    """Its config node: a name, and a digest of its spaces, its wrappers and their arguments."""
    with closing(python_batch(source, unit_range=False)) as batch:
        env, spec = batch.first_env.unwrapped, batch.first_env.unwrapped.spec
        facts: list[Any] = [batch.stored_spaces(), _plain(spec.kwargs if spec else {})]
        for layer in layers(batch.first_env):
            if not type(layer).__module__.startswith(f"{__package__}.gym_copy"):
                # Arguments show only in the attributes that are named like them.
                names = inspect.signature(type(layer)).parameters
                held = {k: x for k, x in vars(layer).items() if k.lstrip("_") in names}
                facts += [type(layer).__name__, _plain(held)]
    node = {
        "_target_": FromPython.TARGET,
        "id": spec.id if spec else type(env).__name__,
        "env_class": f"{type(env).__module__}.{type(env).__qualname__}",
        "digest": f"#{hashlib.sha256(repr(facts).encode()).hexdigest()[:8]}",
    }
    # An object's attributes change as it is played, so it keeps its first description.
    return vars(source).setdefault("_rlx_node", node) if isinstance(source, gym.Env) else node


def _plain(values: dict[str, Any]) -> str:
    kept = {key: value for key, value in values.items() if key != "render_mode"}
    return json.dumps(kept, skipkeys=True, default=lambda x: getattr(x, "tolist", str)())


def python_batch(source: PythonEnv, unit_range: bool) -> GymBatch:
    if isinstance(source, gym.Env):
        return _Borrowed(lambda: source, unit_range)

    @functools.wraps(source, assigned=(), updated=())  # so that its `render_mode` is seen
    def make(**arguments: Any) -> gym.Env[Any, Any]:
        if not isinstance(env := source(**arguments) if callable(source) else source, gym.Env):
            raise RlxError(
                "`env` must be a name, a gymnasium.Env, or a function that makes one, but rlx got "
                f"a {type(env).__name__}. For a vector env, give the function that makes one copy."
            )
        return env

    return GymBatch(make, unit_range)


class _Borrowed(GymBatch):
    """One env object, which stays its owner's to close."""

    def single_copy(self) -> str:
        return "it is one env object (a function that makes envs gives more)"

    def close(self) -> None:
        pass


def spaces_only(stored: dict[str, Any]) -> gym.Env[Any, Any]:
    """An env that cannot be played, but has the spaces that a policy is built from."""
    env = gym.Env[Any, Any]()
    env.observation_space = space_from_data(stored["observation"])
    env.action_space = space_from_data(stored["action"])
    return env


class BatchAsEnv(gym.Env[Any, Any]):
    """One copy of an `EnvBatch`, with raw observations and the env's own reward."""

    def __init__(self, envs: EnvBatch) -> None:
        envs.resize(1)
        self.envs = envs
        self.observation_space, self.action_space = envs.observation_space, envs.action_space
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": envs.steps_per_second}
        self.render_mode = "rgb_array"

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.envs.reset(FIRST_ENV, self.np_random.integers(2**31, size=1))
        return self._observe(), {"score": 0.0}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        events, terminated, truncated, scores, _ = self.envs.step(FIRST_ENV, np.array([action]))
        named = dict(zip(self.envs.events, events[0].tolist(), strict=True))
        info = {"score": float(scores[0]), "events": named}
        return self._observe(), named["reward"], bool(terminated[0]), bool(truncated[0]), info

    def _observe(self) -> Any:
        return np.array(drawn(self.envs.observe(FIRST_ENV)[0]))

    def render(self) -> Any:
        return self.envs.render(0)

    def close(self) -> None:
        self.envs.close()


class Scored(gym.Wrapper[Any, Any, Any, Any]):
    """Adds `info["score"]`, as the sum of the rewards, to an env that has none of its own."""

    spec = None  # Gymnasium could not make it again from one

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._score = 0.0
        return observation, {"score": 0.0} | info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._score += float(reward)
        return observation, reward, terminated, truncated, {"score": self._score} | info
