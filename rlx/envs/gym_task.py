"""`env=gym`: a task from Gymnasium's registry."""

import importlib
import re
import sys
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

from rlx.envs.checks import old_api, raised_by_user
from rlx.errors import RlxError, needs_extra, suggest


class GymTask(gym.Wrapper[Any, Any, Any, Any]):
    """`id` is a registered name, or `module:Id` for a module that registers it when imported."""

    def __init__(self, id: str, kwargs: dict[str, Any], render_mode: str | None = None) -> None:
        self.description = f"Gymnasium's {id}"
        try:
            spec = _find(id)
            creator: Any = spec.entry_point
            creator = load_env_creator(creator) if isinstance(creator, str) else creator
        except (gym.error.DependencyNotInstalled, ImportError) as error:
            raise _not_installed(id, error) from error
        if render_mode in getattr(creator, "metadata", {}).get("render_modes", ()):
            kwargs = {**kwargs, "render_mode": render_mode}
        try:
            env = gym.make(spec.id, disable_env_checker=True, **kwargs)
        except gym.error.DependencyNotInstalled as error:
            raise _not_installed(id, error) from error
        except Exception as caught:
            # `make` rewords a constructor's TypeError, and keeps the original as its cause.
            reworded = "raised from the environment creator" in str(caught)
            original = caught.__cause__ if reworded and caught.__cause__ else caught
            if raised_by_user(original):
                raise original from original.__cause__
            if re.search("Gym is incompatible|must inherit from the gymnasium", str(original)):
                raise old_api(f"env.id={id} is no gymnasium.Env") from None
            problem = f"does not take env.kwargs={kwargs}" if kwargs else "cannot be made"
            raise RlxError(f"env.id={id} {problem}: {original!r}") from original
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
    old = getattr(sys.modules.get("gym.envs.registration"), "registry", {})
    if name in getattr(old, "env_specs", old):  # a dict only since gym 0.24
        raise old_api(f"env.id={id} is registered with `gym`, not with gymnasium.register")
    if name.startswith("ALE/"):
        raise RlxError(f"env.id={id} is an Atari game. Use env=atari for those.")
    raise RlxError(
        f"env.id={id} is not a registered Gymnasium task. {suggest(name, gym.registry)} "
        "For a task of your own, write env.id=module:Id; for an Atari game, env=atari."
    )


def _not_installed(id: str, error: Exception) -> RlxError:
    remedy = f"{error}. Install what is missing, or name your module's folder with --config-dir."
    if "Box2D" in str(error):
        remedy = f"it {needs_extra('box2d')}"
    return RlxError(f"env.id={id} cannot be loaded: {remedy}")
