"""Refuses an agent that cannot handle an env's actions, and names those that can."""

from typing import Any

import yaml
from gymnasium.spaces import Space

from rlx.agents.agent import Agent
from rlx.config.groups import FOLDER, built_in_groups
from rlx.config.targets import TARGET, locate
from rlx.envs.actions import MAX_COMBINATIONS
from rlx.envs.spaces import action_kind
from rlx.errors import RlxError


def require_fitting_actions(agent: type[Agent], space: Space[Any], *, learns: bool) -> None:
    kind = action_kind(space)
    if agent.action_kinds is None or kind in agent.action_kinds:
        return
    if kind is None:
        raise RlxError(
            f"None of rlx's agents handles the action space {space}. They take discrete spaces of "
            f"up to {MAX_COMBINATIONS:,} combinations, or one Box of floats with finite bounds. "
            "Wrap the env to have one of those. An EnvBatch must itself give Discrete, or a "
            "float32 vector from -1 to 1."
        )
    takes = " or ".join(agent.action_kinds)
    problem = f"This agent takes {takes} actions, but this env's are {kind}."
    if not learns:
        raise RlxError(f"{problem} A run can only play an env with the actions that it learned.")
    presets = built_in_groups()["agent"]
    able = [f"agent={name}" for name in presets if kind in (_class(name).action_kinds or ())]
    raise RlxError(f"{problem} These agents can play it: {', '.join(able)}.")


def _class(preset: str) -> type[Agent]:
    """A preset names its class, or else builds on the first of its `defaults`."""
    node = yaml.safe_load((FOLDER / f"agent/{preset}.yaml").read_bytes())
    return locate(node, "agent", Agent)[0] if TARGET in node else _class(node["defaults"][0])
