"""Turns the arguments of a Python call into the command line that says the same."""

import dataclasses
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import MISSING
from pathlib import Path
from typing import Any

import gymnasium as gym

from rlx.common import tree
from rlx.config import hydra_app, overrides
from rlx.config.groups import built_in_groups
from rlx.config.hydra_app import Command
from rlx.config.job import Job
from rlx.config.settings import Settings
from rlx.config.validate import TARGET
from rlx.envs.python_env import PythonEnv, describe_env
from rlx.errors import RlxError, suggest


def command(
    lines: Sequence[str],
    settings: Mapping[str, Any],
    config_dir: str | os.PathLike[str] | None,
    callbacks: Any = (),
) -> Command:
    if isinstance(lines, str | Mapping):
        raise RlxError('`overrides` is a list, such as overrides=["agent.lr=1e-3"].')
    if not (isinstance(callbacks, Sequence) and all(hasattr(c, "setup") for c in callbacks)):
        raise RlxError("`callbacks` is a list of lightning.pytorch.Callback objects.")
    known = {field.name for field in dataclasses.fields(Settings)} | built_in_groups().keys()
    for key in (key for key in settings if key.isidentifier() and key not in known):
        raise RlxError(
            f"'{key}' is not a keyword. {suggest(key, {*known, 'callbacks', 'run_dir'})} The "
            'budget is steps=N, and an agent\'s settings go in overrides=["agent.gamma=0.9"].'
        )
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
    lines = choose_env(env) if isinstance(env, str) else ["env=gym", "env.id=python"]
    whole = given.having([*lines, *_choose_agent(agent), *given.overrides])
    job = with_env(hydra_app.compose(whole), None if isinstance(env, str) else env)
    return job, hydra_app.run_dir(whole)


def with_env(job: Job, env: PythonEnv | None) -> Job:
    if env is None:
        return job
    if isinstance(env, str):
        raise RlxError(f"Leave out env={env!r}: a run knows an env that has a name.")
    for key in job.given:
        if key.startswith("env.") and key != "env.id":
            raise RlxError(f"{key} has no effect: the env comes from Python. Make it that way.")
    lines = [line for line in job.overrides if not tree.within(tree.key_of(line), ["env"])]
    template = job.template | {"env": describe_env(env)}
    if (then := job.template["env"]).get("digest") and then != template["env"]:
        raise RlxError(
            f"This is not the env that the run was trained on, {then['id']}: its class, wrappers, "
            "spaces or arguments differ. Pass the same, or start a new run with init_from=RUN."
        )
    return dataclasses.replace(job, template=template, overrides=lines)


def choose_env(name: str) -> list[str]:
    if name.startswith("ALE/"):
        return ["env=atari", f"env.id={name}"]
    if re.search(r":|-v\d+$", name) or any(spec.name == name for spec in gym.registry.values()):
        return ["env=gym", f"env.id={overrides.quoted(name)}"]
    return [f"env={name}"]


def _choose_agent(agent: str | type | None) -> list[str]:
    """A class starts from the settings of the agent of rlx's that it derives from."""
    if agent is None or isinstance(agent, str):
        return [f"agent={agent}"] if agent else []
    from rlx.config.build import built_in_agents  # late, as it brings in torch

    presets = built_in_agents()
    names = (
        base.__name__.lower() for base in getattr(agent, "__mro__", ()) if base in presets.values()
    )
    if (preset := next(names, None)) is None or "<locals>" in agent.__qualname__:
        raise RlxError(
            f"To pass {agent!r} as the agent, derive it from one of rlx's, at the top level "
            "of a module or notebook. Or give it a YAML file, and pass its name and config_dir."
        )
    fields = dataclasses.fields(agent.Options)  # type: ignore[attr-defined]
    own = [
        f"++agent.{f.name}={_as_override(f.default)}" for f in fields if f.default is not MISSING
    ]
    return [f"agent={preset}", f"agent.{TARGET}={agent.__module__}.{agent.__qualname__}", *own]
