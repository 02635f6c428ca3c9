"""Tells someone whose file still has `tuned:` which lines to write in its place."""

from collections.abc import Mapping
from typing import Any

import yaml

from rlx.errors import RlxError

DQN = {
    "target_every": "target.every",
    "epsilon_end": "epsilon.end",
    "epsilon_length": "epsilon.length",
    "action_gap": "munchausen.alpha",
    "caution": "caution.share",
    "idle_action": "caution.idle_action",
}
RENAMED = DQN | {"mirror": "augment.mirror", "entropy": "loss.entropy_weight", "tau": "target.tau"}
SHARED = {"return_scale": ("dqn", "a2c", "td3"), "warmup": ("dqn", "td3"), "mirror": ("dqn", "td3")}


def new_names(key: str) -> list[tuple[str, str]]:
    """Each agent that read `tuned.KEY`, with the setting that it filled."""
    prefix, _, rest = key.partition("_")
    agents, name = (
        ((prefix,), rest) if prefix in ("a2c", "td3") else (SHARED.get(key, ("dqn",)), key)
    )
    return [(agent, RENAMED.get(name, name)) for agent in agents]


def require_none(template: Mapping[str, Any], files: Mapping[str, Any]) -> None:
    """`files` is what each of the user's files sets."""
    for name, content in {**files, "Your config": template}.items():
        if isinstance(tuned := content.get("tuned"), dict):
            hparams: dict[str, Any] = {}
            for key, value in tuned.items():
                for agent, setting in new_names(key):
                    *section, last = setting.split(".")
                    node = hparams.setdefault(agent, {})
                    (node.setdefault(section[0], {}) if section else node)[last] = value
            lines = {"hparams": hparams}
            if name.startswith("experiment/"):  # which is for one agent
                lines = {"agent": next(iter(hparams.values()), {})}
            raise RlxError(
                f"{name}{'.yaml' * (name in files)} has `tuned:`, and hyperparameters now stand "
                "under their own names. Write this in its place:\n\n"
                + yaml.safe_dump(lines, sort_keys=False)
            )
    for name, content in files.items():
        if "${tuned." in str(content):
            raise RlxError(
                f"{name}.yaml reads ${{tuned...}}, which is gone. Write the value itself there. To "
                "let envs set others under `hparams:`, begin the file with\n\ndefaults:\n  - _self_"
                f"\n  - optional /hparams/{name.rpartition('/')[2]}@_here_: ${{env}}"
            )
