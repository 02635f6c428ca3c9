"""A composed config as plain data, with where it came from."""

import copy
import dataclasses
import functools
import hashlib
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from omegaconf import DictConfig, OmegaConf

from rlx.common import tree
from rlx.config import interpolation, overrides
from rlx.config.trust import built_in_classes
from rlx.config.validate import TARGET


@dataclass(frozen=True)
class Job:
    template: dict[str, Any]
    """The config with its `${...}` unresolved, so that a change reaches what depends on it."""
    choices: dict[str, str | None] = field(default_factory=dict)
    overrides: list[str] = field(default_factory=list)
    config_dirs: list[str] = field(default_factory=list)
    user_files: dict[str, Any] = field(default_factory=dict)
    """What each of the user's own YAML files sets."""

    def __post_init__(self) -> None:
        sys.path += [folder for folder in self.import_paths if folder not in sys.path]

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the resolved config: a cluster's launcher writes its jobs to disk."""
        return Job, tuple(getattr(self, item.name) for item in dataclasses.fields(self))

    @classmethod
    def of(cls, config: DictConfig, hydra: Any) -> Self:
        """`hydra` is the config's own `hydra` node."""
        template: Any = OmegaConf.to_container(config)
        template.pop("hydra", None)
        choices = {group: name for group, name in hydra.runtime.choices.items() if "/" not in group}
        choices |= template.pop("stored", {}).get("choices", {})  # a search's best.yaml
        lines: Any = OmegaConf.to_container(hydra.overrides.task)
        folders = [s.path for s in hydra.runtime.config_sources if s.schema in ("rlx", "file")]
        return cls(template, choices, lines, folders)

    @functools.cached_property
    def config(self) -> dict[str, Any]:
        """Resolved, to build the run from. Never write it anywhere: see `stored`."""
        plain = interpolation.resolve(self.template)
        plain.pop("tuned", None)  # refused as it is composed, unless a stored search goes on
        return plain

    @functools.cached_property
    def stored(self) -> dict[str, Any]:
        """Resolved, but for what came from the environment, which may be a secret.

        A number in one of rlx's own settings is none, and a seed must not change with the shell.
        """
        numbers = {
            key: float(value) if re.search("[.e]", str(value)) else int(value)
            for key, value in tree.leaves(self.config)
            if re.fullmatch(r"-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", str(value)) and self._is_ours(key)
        }
        stored, texts = copy.deepcopy(self.config), dict(tree.leaves(self.template))
        for key in interpolation.from_environment(self.template) & numbers.keys():
            tree.put(stored, key, numbers[key])
        for key in interpolation.from_environment(self.template, public=numbers):
            if key.partition(".")[0] in stored:
                tree.put(stored, key, texts[key])
        return stored

    def _is_ours(self, key: str) -> bool:
        node = self.config[root := key.partition(".")[0]]
        if root == "preprocess":
            node = node[key.split(".")[1]]
        target = node.get(TARGET) if isinstance(node, dict) else None
        return root not in ("env", "wandb") and (target is None or target in built_in_classes())

    @property
    def environment_digests(self) -> dict[str, str]:
        """Enough to notice that a variable has changed, and too short to find its value from."""
        values = dict(tree.leaves(self.config)) | dict(tree.nodes(self.config))
        keys = sorted(interpolation.from_environment(self.template) & values.keys())
        return {key: hashlib.sha256(repr(values[key]).encode()).hexdigest()[:4] for key in keys}

    @property
    def import_paths(self) -> list[str]:
        """Where the user's own classes are: beside their configs, or in the working directory."""
        return list(dict.fromkeys([*self.config_dirs, str(Path.cwd())]))

    @property
    def given(self) -> list[str]:
        """The settings that the command line gave a value."""
        keys = (tree.key_of(line) for line in self.overrides if not line.startswith("~"))
        return [key for key in keys if key not in self.choices]

    def changed(self, lines: Sequence[str]) -> Self:
        """With more overrides, which may not choose a group."""
        template = overrides.apply(self.template, map(overrides.parse, lines))
        return dataclasses.replace(self, template=template, overrides=[*self.overrides, *lines])

    def named(self, group: str, name: str) -> Self:
        """With this group and name in W&B, unless the user has chosen others."""
        wandb = self.template["wandb"]
        wandb = wandb | {"group": wandb["group"] or group, "name": wandb["name"] or name}
        return dataclasses.replace(self, template=self.template | {"wandb": wandb})
