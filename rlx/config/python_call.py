"""Turns the arguments of a Python call into the command line that says the same."""

import dataclasses
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import gymnasium as gym

from rlx.common import tree
from rlx.config import hydra_app, overrides
from rlx.config.hydra_app import Command
from rlx.config.job import Job
from rlx.config.validate import TARGET
from rlx.envs.python_env import PythonEnv, describe_env
from rlx.errors import RlxError


def command(
    lines: Sequence[str], settings: Mapping[str, Any], config_dir: str | os.PathLike[str] | None
) -> Command:
    if isinstance(lines, str):
        raise RlxError(f"`overrides` is a list. Write overrides={lines.split()}.")
    given = [f"{key}={_as_override(value)}" for key, value in tree.values(settings).items()]
    folder = None if config_dir is None else Path(config_dir).expanduser()
    return Command([*map(overrides.quote, lines), *given], folder)


def _as_override(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_as_override, value))}]"
    if isinstance(value, Mapping):
        return f"{{{','.join(f'{key}:{_as_override(item)}' for key, item in value.items())}}}"
    if isinstance(value, str | os.PathLike):
        return overrides.quoted(os.fspath(value))
    return "null" if value is None else str(value)


def new_job(given: Command, env: str | PythonEnv, agent: str | type | None) -> tuple[Job, str]:
    """With the folder that the command line would give it."""
    lines = _choose_env(env) if isinstance(env, str) else ["env=gym", "env.id=python"]
    whole = given.having([*lines, *_choose_agent(agent), *given.overrides])
    job = with_env(hydra_app.compose(whole), None if isinstance(env, str) else env)
    return job, hydra_app.run_dir(whole)


def with_env(job: Job, env: PythonEnv | None) -> Job:
    if env is None:
        return job
    for key in job.given:
        if key.startswith("env.") and key != "env.id":
            raise RlxError(f"{key} has no effect: the env comes from Python. Make it that way.")
    lines = [line for line in job.overrides if not tree.within(tree.key_of(line), ["env"])]
    template = job.template | {"env": describe_env(env)}
    return dataclasses.replace(job, template=template, overrides=lines)


def _choose_env(name: str) -> list[str]:
    if name.startswith("ALE/"):
        return ["env=atari", f"env.id={name}"]
    if re.search(r":|-v\d+$", name) or any(spec.name == name for spec in gym.registry.values()):
        return ["env=gym", f"env.id={overrides.quoted(name)}"]
    return [f"env={name}"]


def _choose_agent(agent: str | type | None) -> list[str]:
    """A class starts from the settings of the agent of rlx's that it derives from."""
    if not isinstance(agent, type):
        return [] if agent is None else [f"agent={agent}"]
    from rlx.config.build import built_in_agents  # late, as it brings in torch

    presets = built_in_agents()
    names = (base.__name__.lower() for base in agent.__mro__ if base in presets.values())
    if (preset := next(names, None)) is None or "<locals>" in agent.__qualname__:
        raise RlxError(
            f"To pass {agent.__name__} as the agent, derive it from one of rlx's, at the top level "
            "of a module or notebook. Or give it a YAML file, and pass its name and config_dir."
        )
    return [f"agent={preset}", f"agent.{TARGET}={agent.__module__}.{agent.__qualname__}"]
