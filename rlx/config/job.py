"""A composed config as plain data, with where it came from."""

import dataclasses
import functools
import sys
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any, Self

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue

from rlx.config.groups import built_in_groups
from rlx.config.targets import TARGET
from rlx.errors import RlxError, suggest


def resolve(config: DictConfig) -> dict[str, Any]:
    """Plain values. `tuned` has done its work once the agent's interpolations are resolved."""
    wanted = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    try:
        plain: Any = OmegaConf.to_container(wanted, resolve=True, throw_on_missing=True)
    except MissingMandatoryValue as error:
        raise RlxError(f"{error.full_key} has no default. Add {error.full_key}=...") from None
    known = _tuned_keys()
    for key in set(plain.pop("tuned", ())) - known:
        if f"${{tuned.{key}" not in OmegaConf.to_yaml(wanted):  # a user's agent may read its own
            raise RlxError(f"tuned.{key} is not a setting. {suggest(key, known)}")
    return plain


@functools.cache
def _tuned_keys() -> set[str]:
    root = resources.files("rlx_conf").joinpath("config.yaml").read_text(encoding="utf-8")
    return set(yaml.safe_load(root)["tuned"])


def make_importable(folders: list[str]) -> None:
    sys.path += [folder for folder in folders if folder not in sys.path]


@dataclass(frozen=True)
class Job:
    config: dict[str, Any]
    choices: dict[str, str | None]
    overrides: list[str]
    config_dirs: list[str]

    @classmethod
    def of(cls, config: DictConfig, hydra: Any) -> Self:
        """`hydra` is the config's own `hydra` node. The user's classes become importable."""
        runtime = hydra.runtime
        job = cls(
            resolve(config),
            {group: name for group, name in runtime.choices.items() if "hydra/" not in group},
            list(OmegaConf.to_container(hydra.overrides.task)),  # type: ignore[arg-type]
            [source.path for source in runtime.config_sources if source.schema == "file"],
        )
        job._require_agent_of_recipe()
        make_importable(job.import_paths)
        return job

    def _require_agent_of_recipe(self) -> None:
        """Otherwise the complaint would be of some setting that the user never wrote."""
        recipe, agent = self.choices.get("experiment"), str(self.config["agent"].get(TARGET))
        another_kind = agent.startswith("rlx.") and not agent.endswith(".DQN")
        if another_kind and recipe in built_in_groups()["experiment"]:
            parts = (f"{group}={self.choices[group]}" for group in ("env", "network", "reward"))
            raise RlxError(
                f"experiment={recipe} sets DQN's options, so it cannot take "
                f"agent={self.choices['agent']}. Leave it out, and name the parts of it that you "
                f"want, such as {' '.join(parts)}."
            )

    @property
    def import_paths(self) -> list[str]:
        """Where the user's own classes are: beside their configs, or in the working directory."""
        return [*self.config_dirs, str(Path.cwd())]

    def named(self, group: str, name: str) -> Self:
        """With this group and name in W&B, unless the user has chosen others."""
        wandb = self.config["wandb"]
        wandb = wandb | {"group": wandb["group"] or group, "name": wandb["name"] or name}
        return dataclasses.replace(self, config=self.config | {"wandb": wandb})
