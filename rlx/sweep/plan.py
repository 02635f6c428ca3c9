"""What a search holds fixed and what it varies, worked out from its command line and its YAML."""

import hashlib
import json
import math
from dataclasses import dataclass
from typing import Any

from rlx.agents.agent import Agent
from rlx.config import hydra_app, overrides, tree
from rlx.config.settings import Settings, parse
from rlx.config.targets import locate
from rlx.config.validate import arguments
from rlx.errors import RlxError
from rlx.quantities import Count, Natural, Positive
from rlx.sweep import ranges

NOT_SEARCHABLE = ("seed", "steps", "episodes", "env", "experiment", "eval")
"""Trials that differ in these, or in anything under them, could not be ranked by their scores."""
INCIDENTAL = ("device", "threads", "checkpoint", "wandb")
"""These may change between two starts of one search."""
FORMER_DEFAULT = "tuned.epsilon_end=0.02"
"""Of rlx 0.1.0, for the envs that tune nothing. The searches that it began keep it."""


@dataclass(frozen=True)
class WeightSettings:
    pinned: str | None
    factors: tuple[Positive, Positive]


@dataclass(frozen=True)
class SweepSettings:
    trials: Count
    seeds: Count
    confirm_seeds: Natural
    share: Positive
    prune: bool
    params: dict[str, Any]
    weights: WeightSettings


@dataclass(frozen=True)
class Plan:
    settings: SweepSettings
    fixed: list[str]
    """The overrides that every trial has."""
    ranges: list[str]
    """One override for each searched setting, with a range for its value."""
    config: dict[str, Any]
    """What the fixed overrides give."""

    @property
    def fingerprint(self) -> str:
        """The same for two commands exactly when their trials belong in one study."""
        config = {key: value for key, value in self.config.items() if key not in INCIDENTAL}
        config["eval"] = config["eval"] | {"video_seconds": None}
        searched = sorted(map(repr, ranges.distributions(self.ranges).items()))
        content = [config, searched, self.settings.seeds, self.settings.prune]
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:8]


def make_plan(command_line: list[str]) -> Plan:
    given = [overrides.parse(line) for line in command_line]
    single = [str(o.input_line) for o in given if not o.is_sweep_override()]
    node = hydra_app.recompose(single).config["sweep"]
    settings = SweepSettings(**arguments(SweepSettings, node, "sweep"))
    fixed = [line for line in single if _root(line) != "sweep"]
    config = hydra_app.recompose(fixed).config
    base = parse(config)

    named = {o.key_or_group for o in given}
    if not named & {"steps", "episodes"}:
        limits = {"steps": base.steps, "episodes": base.episodes}
        fixed += [f"{unit}={math.ceil(n * settings.share)}" for unit, n in limits.items() if n]
        config = hydra_app.recompose(fixed).config

    weights = settings.weights
    defaults = ranges.weight_ranges(base.reward.get("weights", {}), weights.pinned, weights.factors)
    defaults |= tree.values(settings.params)  # `agent.lr: ...` and `agent: {lr: ...}` are the same
    swept = [o for o in given if o.is_sweep_override()]
    one_agent = "agent" not in {*defaults, *(o.key_or_group for o in swept)}
    settled = named | (_ignored_by_agent(base) if one_agent else set())
    lines = [f"{key}={text}" for key, text in defaults.items() if text and key not in settled]
    lines += [str(o.input_line) for o in swept]
    for line in (*lines, *fixed):
        root = _root(line)
        if root in ("sweep", "tuned") and line != FORMER_DEFAULT:
            raise RlxError(f"'{line}': in a search, name the setting itself, as in agent.lr=...")
        if root in NOT_SEARCHABLE and line in lines:
            raise RlxError(
                f"'{line}': a search cannot vary {root}, as the scores would not compare. "
                "Give it one value. For several seeds in each trial, set sweep.seeds=N."
            )
    if not lines:
        raise RlxError("There is nothing to search. Give a range, as in 'agent.n_step=range(1,6)'.")
    return Plan(settings, fixed, lines, config)


def _ignored_by_agent(settings: Settings) -> set[str]:
    return set(locate(settings.agent, "agent", Agent)[0].Options.ignores)


def _root(override: str) -> str:
    return tree.key_of(override).partition(".")[0]
