"""Any Gymnasium env as an `EnvBatch`."""

import copy
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import Any

import gymnasium as gym
import numpy as np

from rlx.common.seeding import global_seed
from rlx.envs.batch import EnvBatch, Indices, Outcome
from rlx.envs.checks import as_number
from rlx.envs.gym_copy import GymCopy, share_a_world, trace
from rlx.envs.lazy_picture import drawn
from rlx.envs.spaces import is_picture, space_as_data, translate
from rlx.envs.statistics import Statistics
from rlx.errors import RlxError


class GymBatch(EnvBatch):
    """Separate copies of an env, stepped one after another.

    An env may say more about itself, all of it optional: `events`, `mirrored_actions`,
    `action_names`, `description`, `views` and `unused_settings` as in `EnvBatch`, and
    `info["events"]` and `info["score"]` with each step.
    """

    def __init__(self, make_env: Callable[..., gym.Env[Any, Any]], unit_range: bool = True) -> None:
        self._make_env = make_env
        self._statistics = Statistics()
        self._copies = [self._new_copy()]
        self.first_env = first = self._copies[0].env

        def declared(name: str, default: Any) -> Any:
            return first.get_wrapper_attr(name) if first.has_wrapper_attr(name) else default

        def declared_names(name: str) -> tuple[str, ...]:
            names = declared(name, ())  # a stranger's env may mean something else by it
            return tuple(names) if isinstance(names, list | tuple) else ()

        self.observation_space = self._copies[0].observation_space
        self.action_space, self._to_native = translate(first.action_space, unit_range)
        self._spaces = None
        with suppress(TypeError):
            spaces = {"observation": self.observation_space, "action": first.action_space}
            self._spaces = {name: space_as_data(space) for name, space in spaces.items()}
        self.events = ("reward", *declared("events", ()))
        self.mirrored_actions = declared("mirrored_actions", None)
        self.action_names = declared_names("action_names")
        self.views = declared_names("views")  # type: ignore[misc]
        self.description = declared("description", type(first.unwrapped).__name__)
        for key in self._copies[0].left_out:
            self.description += f", with its text field '{key}' left out"
        self.steps_per_second = first.metadata.get("render_fps") or 30
        self._unused: dict[str, str] = getattr(first, "unused_settings", dict)()
        self._renders = "rgb_array" in first.metadata.get("render_modes", ())

    def _new_copy(self) -> GymCopy:
        env = self._make_env()
        self._statistics.share(env)
        return GymCopy(env)

    def resize(self, copies: int) -> None:
        while len(self._copies) < copies:
            self._copies.append(self._new_copy())

    def reset(self, indices: Indices, seeds: np.ndarray) -> None:
        for index, seed in zip(indices.tolist(), seeds.tolist(), strict=True):
            self._copies[index].reset(seed)

    def step(self, indices: Indices, actions: np.ndarray) -> Outcome:
        names = self.events[1:]
        results, infos = [], []
        for index, action in zip(indices.tolist(), map(self._to_native, actions), strict=True):
            env = self._copies[index]
            reward, terminated, truncated, info = env.step(action)
            result = [terminated, truncated, env.score, reward]
            for name in names:
                result.append(as_number(info.get("events", {}).get(name, 0), name))
            results.append(result)
            infos.append(info)
        table = np.array(results, np.float64)
        return Outcome(table[:, 3:], table[:, 0] > 0, table[:, 1] > 0, table[:, 2], infos)

    def observe(self, indices: Indices) -> list[Any]:
        return [self._copies[index].observation for index in indices.tolist()]

    @contextmanager
    def watched(self) -> Iterator[EnvBatch]:
        """A copy made with `render_mode`. Training's copies have none: LunarLander, for one, then
        keeps particles for the picture, and slows to a crawl unless it is drawn."""
        with self.frozen():
            if not (
                self._renders and "render_mode" in inspect.signature(self._make_env).parameters
            ):
                yield self
                return
            if len(self._copies) == 1 and self.single_copy():
                self.close()  # the rendering copy takes its place
            envs = copy.copy(self)
            envs._make_env = functools.partial(self._make_env, render_mode="rgb_array")
            envs._copies = []
            with closing(envs):
                envs.resize(1)
                yield envs
            self.resize(1)

    def render(self, index: int) -> np.ndarray | None:
        one = self._copies[index]
        if one.env.render_mode == "rgb_array" and (picture := one.env.render()) is not None:
            return np.asarray(picture)
        return drawn(one.observation) if is_picture(self.observation_space) else None

    def native_action(self, action: Any) -> Any:
        return self._to_native(action)

    def unused_settings(self) -> dict[str, str]:
        return self._unused

    def single_copy(self) -> str | None:
        return self._probed

    @functools.cached_property
    def _probed(self) -> str | None:
        with self.frozen(), global_seed(0):
            alone = trace(self._copies[0])
            try:
                second = self._new_copy()
            except Exception as error:
                return f"a second copy cannot be made ({type(error).__name__}: {error})"
            try:
                shared = share_a_world(self._copies[0], second, alone)
                reason = "its copies share one world" if shared else None
            except RlxError:
                raise
            except Exception as error:
                reason = f"two copies cannot play at once ({type(error).__name__}: {error})"
            finally:
                with suppress(Exception):  # it may never have connected
                    second.env.close()
            del second
            # Closing one copy may close what both used, and training should find a fresh env.
            self._copies.pop(0).env.close()
            self._copies.insert(0, self._new_copy())
            return reason

    def stored_spaces(self) -> dict[str, Any] | None:
        return self._spaces

    def state_dict(self) -> dict[str, Any]:
        return self._statistics.state_dict()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._statistics.load_state_dict(state)

    def frozen(self) -> AbstractContextManager[None]:
        return self._statistics.frozen()

    def close(self) -> None:
        while self._copies:
            self._copies.pop().env.close()
