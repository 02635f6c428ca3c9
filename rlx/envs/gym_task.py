"""`env=gym`: a task from Gymnasium's registry."""

import importlib
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

from rlx.errors import RlxError, needs_extra, suggest


class GymTask(gym.Wrapper[Any, Any, Any, Any]):
    """`id` is a registered name, or `module:Id` for a module that registers it when imported."""

    def __init__(self, id: str, kwargs: dict[str, Any], render_mode: str | None = None) -> None:
        self.description = f"Gymnasium's {id}"
        try:
            spec = _find(id)
            creator: Any = spec.entry_point
            creator = load_env_creator(creator) if isinstance(creator, str) else creator
            if render_mode in getattr(creator, "metadata", {}).get("render_modes", ()):
                kwargs = {**kwargs, "render_mode": render_mode}
            env = gym.make(spec.id, disable_env_checker=True, **kwargs)
        except (gym.error.DependencyNotInstalled, ImportError) as error:
            raise RlxError(f"env.id={id} cannot be loaded: {_remedy(error)}") from error
        except (TypeError, ValueError, KeyError, AssertionError) as error:
            if not kwargs:
                raise  # a bug in the task itself, which its author needs the traceback of
            raise RlxError(f"env.id={id} does not take env.kwargs={kwargs}: {error!r}") from error
        super().__init__(env)


def _find(id: str) -> gym.envs.registration.EnvSpec:
    module, _, name = id.rpartition(":")
    if module.endswith(".py") or module.startswith(".") or "/" in module:
        raise RlxError(
            f"env.id={id} names a file. Write module:Id, with the folder in --config-dir."
        )
    if module:
        importlib.import_module(module)
    versions = [spec for spec in gym.registry.values() if name == spec.id.rpartition("-v")[0]]
    if name in gym.registry or versions:
        return gym.registry.get(name) or max(versions, key=lambda spec: spec.version or 0)
    if name.startswith("ALE/"):
        raise RlxError(f"env.id={id} is an Atari game. Use env=atari for those.")
    raise RlxError(
        f"env.id={id} is not a registered Gymnasium task. {suggest(name, gym.registry)} "
        "For a task of your own, write env.id=module:Id; for an Atari game, env=atari."
    )


def _remedy(error: Exception) -> str:
    if "Box2D" in str(error):
        return f"it {needs_extra('box2d')}"
    return f"{error}. Install what is missing, or name your module's folder with --config-dir."
