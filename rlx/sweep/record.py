"""`search.json` and `best.yaml`, which freeze a search: neither ever sees later defaults."""

import copy
import dataclasses
import glob
import math
import shlex
from pathlib import Path
from typing import Any

import filelock
from omegaconf import OmegaConf

from rlx import __version__
from rlx.common import tree
from rlx.common.atomic import write_text
from rlx.config import tuned
from rlx.config.job import Job
from rlx.config.trust import risks
from rlx.errors import RlxError
from rlx.runs.folder import write_json
from rlx.runs.migrate import FORMAT, read_search
from rlx.runs.roles import ROLES, Role
from rlx.sweep.plan import Plan, given_values, matters

NAME = "search.json"
PLACEHOLDER = "<search>"


def find(plan: Plan, sweep_dir: str) -> tuple[Path, Plan]:
    """The folder of the command's search, and its plan: the stored one, if it has begun."""
    pattern = str(Path(sweep_dir).expanduser().resolve())
    env = plan.base.choices["env"]
    own = Path(pattern.replace(PLACEHOLDER, f"{env}-{plan.identity}"), NAME)
    others = glob.escape(pattern).replace(PLACEHOLDER, f"{glob.escape(str(env))}-*")
    files = map(Path, glob.glob(f"{others}/{NAME}"))  # noqa: PTH207, the pattern is absolute
    for file in [own] if own.exists() else sorted(files, key=_last_use, reverse=True):
        if _is_same_search(record := read_search(file), plan):
            return file.parent, _frozen(record, plan, file)
    _require_absent(own)
    for job in plan.variants.values():
        tuned.require_none(job.template, job.user_files)
    return own.parent, plan


def _last_use(file: Path) -> float:
    return max(path.stat().st_mtime for path in file.parent.iterdir())


def _require_absent(file: Path) -> None:
    if file.exists():
        raise RlxError(
            f"{file.parent} holds a search with other settings, ranges or code (see {file.name}). "
            "Repeat its command to go on with it, or choose another hydra.sweep.dir."
        )


def store(path: Path, plan: Plan) -> None:
    """Write a new search's record, or bring a stored one up to the present format."""
    path.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(path / ".claims.lock"):
        record = read_search(file) if (file := path / NAME).exists() else {}
        if record and not _is_same_search(record, plan):  # another process has just begun it
            _require_absent(file)
        variants = {
            name: {"choices": job.choices, "config": job.template}
            for name, job in plan.variants.items()
        }
        record |= {"identity": plan.identity, "code": plan.code, "variants": variants}
        record |= {"seeds": plan.settings.seeds, "prune": plan.settings.prune}
        record |= {"fixed": plan.fixed, "ranges": plan.ranges}
        for key, value in list(tree.leaves(record := copy.deepcopy(record))):
            if isinstance(value, float) and not math.isfinite(value):  # which JSON cannot hold
                tree.put(record, key, f"${{product:{value},1}}")
        write_json(file, record | {"format": FORMAT, "rlx": __version__})


def _is_same_search(record: dict[str, Any], plan: Plan) -> bool:
    """By its identity; or for a migrated search, which has none, by its command and values."""
    if record["identity"] == plan.identity or "resolved" not in record:
        return record["identity"] == plan.identity
    then, now = tree.values(record["resolved"]), tree.values(plan.base.config)
    own = {key for content in plan.base.user_files.values() for key in tree.values(content)}
    return (
        (record["seeds"], record["prune"]) == (plan.settings.seeds, plan.settings.prune)
        and (not record["code"] or record["code"]["digest"] == (plan.code or {}).get("digest"))
        and given_values([*record["fixed"], *record["ranges"].values()])
        == given_values([*plan.fixed, *plan.ranges.values()])
        and all(then[key] == now[key] for key in own & then.keys() & now.keys() if matters(key))
    )


def _frozen(record: dict[str, Any], plan: Plan, file: Path) -> Plan:
    """The stored plan, with this command's incidental settings and number of trials."""
    variants = {}
    allowed = [item for job in plan.variants.values() for item in risks(job.template).items()]
    for name in plan.variants | record["variants"]:
        if stored := record["variants"].get(name):
            job = Job(stored["config"], stored["choices"], [*record["fixed"], *name.split()])
        elif "resolved" in record:
            job = _as_it_would_have_been(plan.variants[name], plan.base, record["resolved"])
        else:
            continue  # a default range has gained a choice since
        for key in (key for key in ROLES if ROLES[key] in Role.INCIDENTAL):
            tree.put(job.template, key, dict(tree.nodes(plan.base.template))[key])
        for key, value in risks(job.template).items():
            if (key, value) not in allowed:
                raise RlxError(
                    f"{file} has {key}={value!r}, which could run code that your command does "
                    "not name. Choose another hydra.sweep.dir."
                )
        variants[name] = dataclasses.replace(job, config_dirs=plan.base.config_dirs)
    settings = dataclasses.replace(plan.settings, seeds=record["seeds"], prune=record["prune"])
    return dataclasses.replace(
        plan, settings=settings, fixed=record["fixed"], ranges=record["ranges"], variants=variants
    )


def _as_it_would_have_been(variant: Job, base: Job, then: dict[str, Any]) -> Job:
    """A variant that was never stored, with the search's own values where defaults have moved."""
    job, own, now = variant.changed([]), tree.values(variant.config), tree.values(base.config)
    for key, value in tree.values(then).items():
        if key in own and own[key] == now.get(key) != value:
            tree.put(job.template, key, value)
    return job


def write_best_config(path: Path, job: Job) -> str:
    """Writes `best.yaml`, which takes none of rlx's defaults. Returns the command that runs it."""
    best = {"defaults": ["folders", "_self_"], "stored": {"format": FORMAT, "choices": job.choices}}
    if job.config_dirs:  # where the user's classes are
        best["hydra"] = {"searchpath": [f"rlx://{folder}" for folder in job.config_dirs]}
    write_text(path / "best.yaml", OmegaConf.to_yaml(best | job.template))
    return f"python -m rlx --config-dir {shlex.quote(str(path))} --config-name best"
