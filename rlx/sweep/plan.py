"""What a search holds fixed and what it varies, worked out from its command line and its YAML."""

import hashlib
import itertools
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from annotated_types import Ge, Le

from rlx.common import tree
from rlx.common.quantities import Positive
from rlx.config import hydra_app, overrides, ranges
from rlx.config.groups import built_in_groups
from rlx.config.hydra_app import Command
from rlx.config.job import Job
from rlx.config.settings import parse
from rlx.config.user_code import describe_code
from rlx.config.validate import arguments
from rlx.errors import RlxError
from rlx.runs.roles import Role, role

EXTENSIBLE = ("sweep.trials", "sweep.confirm_seeds")
"""Like the incidental settings, these may change between two starts of one search."""
MOST_VARIANTS = 100


@dataclass(frozen=True)
class WeightSettings:
    pinned: str | None
    factors: tuple[Positive, Positive]


@dataclass(frozen=True)
class SweepSettings:
    trials: Annotated[int, Ge(1), Le(overrides.MOST_JOBS)]
    seeds: Annotated[int, Ge(1), Le(1000)]
    confirm_seeds: Annotated[int, Ge(0), Le(1000)]
    share: Positive
    prune: bool
    params: dict[str, Any]
    weights: WeightSettings


@dataclass(frozen=True)
class Plan:
    settings: SweepSettings
    identity: str
    """A digest of all that the user chose, and of none of rlx's defaults, which may change."""
    code: dict[str, str | None] | None
    fixed: list[str]
    """The overrides that every trial has."""
    ranges: dict[str, str]
    """For each of the study's parameters, an override with a range for its value."""
    base: Job
    """What the fixed overrides give."""
    variants: dict[str, Job]
    """The same with each combination of the searched groups' choices, such as `agent=dqn`."""

    @property
    def seed(self) -> int:
        return int(next(iter(self.variants.values())).config["seed"])

    def job(self, params: Mapping[str, Any], *more: str) -> Job:
        """A trial's config. No YAML is read, so it cannot change during the search."""
        keys = {name: line.partition("=")[0] for name, line in self.ranges.items()}
        lines = [f"{keys[name]}={params[name]}" for name in keys if name in params]
        groups = [line for line in lines if tree.key_of(line) in built_in_groups()]
        rest = [line for line in lines if line not in groups]
        return self.variants[" ".join(groups)].changed([*rest, *more])


def make_plan(command: Command) -> Plan:
    """As a new search would have it."""
    if command.config_name != "config":
        raise RlxError("A search does not take --config-name. Give the settings as overrides.")
    given = [o for o in command.parsed if not o.key_or_group.startswith(("hydra.sweep", "hydra/"))]
    single = [str(o.input_line) for o in given if not o.is_sweep_override()]
    whole = hydra_app.compose(command.having(single), allow_tuned=True)
    settings = SweepSettings(**arguments(SweepSettings, whole.config["sweep"], "sweep"))
    search_path = [line for line in single if tree.key_of(line) == "hydra.searchpath"]
    fixed = [line for line in single if not tree.within(tree.key_of(line), ["sweep", "hydra"])]

    def compose(*lines: str) -> Job:
        return hydra_app.compose(command.having([*search_path, *fixed, *lines]), allow_tuned=True)

    named, full = {o.key_or_group for o in given}, parse(compose().config)
    if not named & {"steps", "episodes"}:
        limits = {"steps": full.steps, "episodes": full.episodes}
        fixed += [f"{unit}={math.ceil(n * settings.share)}" for unit, n in limits.items() if n]
    weights = settings.weights
    defaults = ranges.weight_ranges(full.reward.get("weights", {}), weights.pinned, weights.factors)
    defaults |= tree.values(settings.params)  # `agent.lr: ...` and `agent: {lr: ...}` are the same
    lines = [f"{key}={text}" for key, text in defaults.items() if text and key not in named]
    swept = [str(o.input_line) for o in given if o.is_sweep_override()]
    _require_searchable([*lines, *swept])

    variants = {" ".join(c): compose(*c) for c in _combinations([*lines, *swept])}
    lines = _ever_used(lines, variants) + swept
    if not lines:
        raise RlxError("There is nothing to search. Give a range, as in 'agent.n_step=range(1,6)'.")
    code = describe_code(job.config for job in variants.values())
    identity = _identity(command, [whole, *variants.values()], code)
    by_name = {line.partition("=")[0]: line for line in lines}
    return Plan(settings, identity, code, fixed, by_name, compose(), variants)


def _require_searchable(lines: list[str]) -> None:
    for line in lines:
        key = tree.key_of(line)
        if tree.within(key, ["sweep"]):
            raise RlxError(f"'{line}': in a search, name the setting itself, as in agent.lr=...")
        if role(key) not in Role.SEARCHABLE:
            raise RlxError(
                f"'{line}': a search cannot vary {key}, as the scores would not compare. "
                "Give it one value. For several seeds in each trial, set sweep.seeds=N."
            )
        ranges.distribution(line)


def _combinations(lines: list[str]) -> list[tuple[str, ...]]:
    choices = [
        [f"{group}={name}" for name in ranges.probes(ranges.distribution(line))]
        for line in lines
        if (group := tree.key_of(line)) in built_in_groups()
    ]
    if math.prod(map(len, choices)) > MOST_VARIANTS:
        raise RlxError(f"The searched groups combine in over {MOST_VARIANTS} ways, the limit.")
    return list(itertools.product(*choices))


def _ever_used(lines: list[str], variants: dict[str, Job]) -> list[str]:
    """A default range is left out where it would have no effect, as the replay's with A2C."""
    from rlx.config.build import agent_options  # late: mistakes above need not wait for torch

    unused = [agent_options(parse(job.config))[1].unused_settings() for job in variants.values()]
    return [line for line in lines if not all(tree.key_of(line) in keys for keys in unused)]


def _identity(command: Command, jobs: list[Job], code: dict[str, str | None] | None) -> str:
    chosen = {key: tree.as_text(value) for key, value in given_values(command.overrides).items()}
    for job in jobs:
        for name, content in {"environment": job.environment_digests, **job.user_files}.items():
            values = [list(item) for item in tree.leaves(content) if matters(item[0])]
            chosen[f"from {name}"] = tree.as_text(values)  # in order: a chain's steps have one
    content = json.dumps([chosen, code and code["digest"]], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()[:8]


def given_values(lines: Iterable[str]) -> dict[str, Any]:
    """The value or the range of each override that matters, however it was spelt."""
    parsed = {line: o for line in lines if matters((o := overrides.parse(line)).key_or_group)}
    return {
        o.key_or_group: ranges.distribution(line) if o.is_sweep_override() else o.value()
        for line, o in parsed.items()
    }


def matters(key: str) -> bool:
    """Whether two trials that differ in this setting belong in different studies."""
    return not (role(key) in Role.INCIDENTAL or key in EXTENSIBLE or key.startswith("hydra"))
