"""The schema of a whole config. Its default values stand in `conf/`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from annotated_types import Ge, Le
from pydantic import StringConstraints

from rlx.common.clock import Budget
from rlx.common.quantities import Count, Natural, NonNegative, Positive
from rlx.common.tree import within
from rlx.config.validate import arguments
from rlx.errors import RlxError

Node = dict[str, Any]
"""A `_target_` class and its arguments, checked against that class when it is built."""
Copies = Annotated[int, Ge(1), Le(4096)]


@dataclass(frozen=True)
class ReplaySettings:
    capacity: Annotated[int, Ge(1), Le(2**31 - 1)]


@dataclass(frozen=True)
class EvalSettings:
    episodes: Annotated[int, Ge(1), Le(1_000_000)]
    periodic_episodes: Count
    every: Count | None
    times: Count
    num_envs: Copies
    max_steps: Count | None
    video_seconds: NonNegative


@dataclass(frozen=True)
class CheckpointSettings:
    every_seconds: Positive


@dataclass(frozen=True)
class WandbSettings:
    mode: Literal["offline", "online", "disabled"]
    project: Annotated[str, StringConstraints(pattern=r"^[^/\\#?%:]{1,128}$")]
    entity: str | None
    group: str | None
    name: str | None


@dataclass(frozen=True)
class Settings:
    seed: Natural
    steps: Count | None
    episodes: Count | None
    schedule: Budget
    init_from: str | None
    num_envs: Copies
    device: Literal["auto", "cpu", "cuda", "mps"]
    precision: Literal["auto", "fp32", "bf16"]
    accelerate: bool
    threads: Annotated[int, Ge(1), Le(1024)] | None
    replay: ReplaySettings
    eval: EvalSettings
    checkpoint: CheckpointSettings
    wandb: WandbSettings
    env: Node
    preprocess: dict[str, Node | None]
    network: Node
    reward: Node
    agent: Node

    @property
    def budget(self) -> Budget:
        return Budget(self.steps, self.episodes)

    def unused_settings(self) -> dict[str, str]:
        """Those that have no effect as the others are set, each with the reason."""
        unused = {"eval.times": "eval.every is set"} if self.eval.every else {}
        if self.wandb.mode == "disabled":
            names = (f"wandb.{name}" for name in ("project", "entity", "group", "name"))
            unused |= dict.fromkeys(names, "wandb.mode is disabled")
        return unused


def parse(config: Node) -> Settings:
    """Check a resolved config."""
    settings = Settings(**arguments(Settings, config, ""))
    if settings.steps is None and settings.episodes is None:
        raise RlxError("A run needs a budget. Set steps=N or episodes=N.")
    return settings


def require_effect(given: Iterable[str], jobs: Sequence[Mapping[str, str]]) -> None:
    """Refuse a given setting that is among the unused ones of every job of the command."""
    for key in given:
        reasons = [[why for name, why in job.items() if within(key, [name])] for job in jobs]
        if all(reasons):
            raise RlxError(f"{key} has no effect: {reasons[0][0]}. Leave it out, or change that.")
