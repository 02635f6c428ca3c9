"""The running statistics of wrappers such as NormalizeObservation and NormalizeReward."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import gymnasium as gym
import numpy as np

from rlx.errors import RlxError

FIELDS = frozenset({"mean", "var", "count"})
"""What makes an object a RunningMeanStd, whichever library's it is."""


def layers(env: gym.Env[Any, Any]) -> list[Any]:
    """The innermost env, then each wrapper around it."""
    return [*layers(env.env), env] if isinstance(env, gym.Wrapper) else [env]


class Statistics:
    """One set of running statistics for all copies of an env."""

    def __init__(self) -> None:
        self._shared: dict[str, Any] = {}
        self._lost = False  # a run that stored none can only estimate them anew as it plays

    def share(self, env: gym.Env[Any, Any]) -> None:
        """Make the env use this set. The first env to be shared supplies it."""
        seen: list[str] = []
        for layer in layers(env):
            for name, value in list(vars(layer).items()):
                if getattr(value, "__dict__", {}).keys() >= FIELDS:
                    # Not keyed by depth: a user's own env lacks the wrappers that rlx adds.
                    key = f"{name}.{seen.count(name)}"
                    setattr(layer, name, self._shared.setdefault(key, value))
                    seen.append(name)

    def state_dict(self) -> dict[str, Any]:
        return {
            key: {"mean": np.array(one.mean), "var": np.array(one.var), "count": float(one.count)}
            for key, one in self._shared.items()
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        stored = {key: list(np.shape(one["mean"])) for key, one in state.items()}
        own = {key: list(np.shape(one.mean)) for key, one in self._shared.items()}
        if state and stored != own:
            raise RlxError(
                f"The run kept running statistics of shapes {stored}, but this env has "
                f"{own or 'none'}. Give it the normalising wrappers that the run was trained with."
            )
        self._lost = not state
        for key, one in state.items():
            mean, var = np.array(one["mean"]), np.array(one["var"])
            vars(self._shared[key]).update(mean=mean, var=var, count=one["count"])

    def freeze(self) -> list[Any]:
        """Stop all updates, and return the statistics that were still moving.

        It hides their `update`, since only Gymnasium's own wrappers have a switch.
        """
        moving = [one for one in self._shared.values() if "update" not in vars(one)]
        for one in moving:
            one.update = _skip_update
        return moving

    @contextmanager
    def frozen(self) -> Iterator[None]:
        stopped = [] if self._lost else self.freeze()
        try:
            yield
        finally:
            for one in stopped:
                vars(one).pop("update", None)


def _skip_update(*_: Any) -> None:
    pass


def load_statistics(env: gym.Env[Any, Any], state: Mapping[str, Any]) -> None:
    """Put a run's statistics into an env's wrappers, and freeze them. `{}` changes nothing."""
    if state:
        statistics = Statistics()
        statistics.share(env)
        statistics.load_state_dict(state)
        statistics.freeze()
