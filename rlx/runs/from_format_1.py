"""Format 1, of rlx 0.1 and 0.2, to format 2. `migrate` calls these functions by their names."""

import ast
import copy
import csv
import hashlib
import itertools
import json
import re
from pathlib import Path
from typing import Any

import yaml

from rlx.common import tree
from rlx.errors import RlxError
from rlx.runs.yaml_file import read_yaml

RENAMED = {"agent.optimizer.final_lr": "agent.optimizer.final_lr_fraction"}
VIEWS = {
    "rlx.envs.invaders.Invaders": ["observation", "own_lasers", "enemy_lasers"],
    "rlx.envs.neon.NeonEnv": ["width", "height"],
    "rlx.envs.neon.AnalogNeonEnv": ["width", "height"],
    "rlx.envs.screen.ScreenEnv": ["description", "restart", "safety"],
    "rlx.envs.atari.Atari": ["frame_skip", "noop_max", "episodic_life"],
}
LINKS = {
    "schedule.steps": "steps",
    "schedule.episodes": "episodes",
    "agent.return_scale": "reward.scale",
    "reward.gamma": "agent.gamma",
    "agent.n_step": "agent.batch_size",
    "agent.warmup": "agent.batch_size",
    "agent.target.every": "agent.delay",
    "agent.epsilon.start": "agent.epsilon.end",
    "agent.noise.start": "agent.noise.end",
}
"""Settings that followed another through `${...}`, which a resolved config no longer shows."""


def config(old: dict[str, Any], _: Path) -> dict[str, Any]:
    """Harmless on a config that is already new, as a resume that was killed may have left it."""
    new = copy.deepcopy(old)
    new.setdefault("accelerate", True)
    built_in = str(tree.values(new).get("agent._target_")).startswith("rlx.")
    for key, node in list(tree.nodes(new)):
        section, _dot, name = key.rpartition(".")
        if key in RENAMED:
            parent = dict(tree.nodes(new))[section]
            parent[RENAMED[key].rpartition(".")[2]] = parent.pop(name)
        elif not isinstance(node, dict):
            continue
        elif key in ("agent.epsilon", "agent.noise") and built_in:
            node.setdefault("delay", 0)
        elif node.get("_target_") == "rlx.preprocess.Auto":
            node.setdefault("use_bounds", False)
        elif node.get("_target_") == "rlx.networks.Auto":
            node.setdefault("standardise_pictures", False)
    return new


def record(old: dict[str, Any], path: Path) -> dict[str, Any]:
    env = read_yaml(path.with_name("config.yaml")).get("env")
    return {
        "code": None,
        "secrets": {},
        "views": VIEWS.get(str(env.get("_target_")), []) if isinstance(env, dict) else [],
        "fixed_schedule": any(line.startswith("schedule") for line in old.get("overrides", ())),
    } | old


def result(old: dict[str, Any], path: Path) -> dict[str, Any]:
    """A result was deleted when its run went on, so it belongs to the config's budget."""
    settings = read_yaml(path.with_name("config.yaml"))
    budget = {key: settings[key] for key in ("steps", "episodes", "schedule") if key in settings}
    return {"budget": budget} | old


def table(_: Any, path: Path) -> list[dict[str, float]]:
    """The CSV was the only copy, and a spreadsheet may have sorted it and saved it again."""
    path = path.parent.with_name(f"{path.stem}.csv")
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        header, *lines = [line for line in text.splitlines() if line.strip(",;\t ")] or [""]
        delimiter = max(",;\t", key=header.count)
        names, *cells = csv.reader([header.lower(), *lines], delimiter=delimiter)
        if cells and len(cells[-1]) < len(names):  # a killed run may have left half a line
            cells.pop()
        rows: list[dict[str, float]] = [{} for _ in cells]
        for name, *column in zip(map(str.strip, names), *cells, strict=True):
            if any(re.match(r"\s*-?\d", cell) for cell in column):  # else it is someone's notes
                for row, cell in zip(rows, column, strict=True):
                    row |= {name: _number(name, cell)} if cell else {}
        return sorted(rows, key=lambda row: (row["env_steps"], row.get("episode", 0)))
    except (ValueError, KeyError, csv.Error) as error:
        raise RlxError(
            f"{path} is not as rlx wrote it ({error}). Restore it from a copy, or delete it."
        ) from error


def _number(name: str, cell: str) -> float:
    is_count = name in ("env_steps", "episode", "episodes", "length", "updates")
    if is_count and re.fullmatch(r"\d{1,3}([,.\s]\d{3})+", cell):
        cell = re.sub(r"\D", "", cell)
    return int(cell) if cell.isdigit() else float(cell.replace(",", "."))


def checkpoint(old: dict[str, Any], path: Path) -> dict[str, Any]:
    if "weights" in old:  # best.pt
        return {"env_state": {}, "spaces": None, "max_steps": None, "ends": True} | old
    folder = path.parent.parent
    trained_with = dict(tree.leaves(config(read_yaml(folder / "config.yaml"), path)))
    # The env's settings were not kept, but the command line shows those that it gave.
    for line in json.loads((folder / "run.json").read_bytes()).get("overrides", ()):
        if given := re.fullmatch(r"\+*(env\.[\w.]+)=([A-Za-z][\w/-]{3,}|[1-9]\d*)", line):
            trained_with[given[1]] = yaml.safe_load(given[2])
    for key, text in old.pop("recipe").items():
        trained_with[RENAMED.get(key, key)] = ast.literal_eval(text)
    totals, updates = old["agent"]["metrics"]
    old["agent"]["metrics"] = {name: [total, updates] for name, total in totals.items()}
    old["replay"]["ring"]["extras"] = {}
    old["logger"], old["collector"] = old.pop("logbook"), (collector := old.pop("source"))
    if collector:  # a live game's is empty
        collector |= {"action_log": collector.pop("journal"), "returns": collector.pop("rewards")}
    rows = old["logger"]["rows"]
    rows |= {"training": rows.pop("train"), "evaluations": rows.pop("eval")}
    return old | {"trained_with": trained_with, "best": None, "env_state": {}, "python_rng": None}


def search(old: dict[str, Any], path: Path) -> dict[str, Any]:
    """Only the config of the default choices was kept, so the trials give those of the others."""
    searched = [tree.key_of(line) for line in old["ranges"]]
    variants: dict[str, Any] = {}
    for run in sorted(path.parent.glob("trial-*/seed-*/run.json")):
        choices = json.loads(run.read_bytes())["choices"]
        name = " ".join(f"{group}={choices[group]}" for group in searched if group in choices)
        if name not in variants:
            settings = read_yaml(run.with_name("config.yaml")) if name else old["config"]
            settings |= {key: old["config"][key] for key in ("seed", "wandb")}
            settings = _relinked(config(settings, path), [*old["fixed"], *old["ranges"]], choices)
            variants[name] = {"choices": choices, "config": settings}
    seeds, prune = _seeds_and_pruning(old, path.with_name("study.log"))
    return {
        "identity": None,
        "code": None,
        "seeds": seeds,
        "prune": prune,
        "fixed": [_renamed(line) for line in old["fixed"]],
        "ranges": dict(zip(searched, map(_renamed, old["ranges"]), strict=True)),
        "variants": variants,
        "resolved": config(old["config"], path),
    }


def _renamed(line: str) -> str:
    key = tree.key_of(line)
    return line.replace(key, RENAMED.get(key, key), 1)


def _relinked(settings: dict[str, Any], lines: list[str], choices: Any) -> dict[str, Any]:
    values, given = tree.values(settings), set(map(tree.key_of, lines))
    linked = {  # where equal values are no coincidence
        "agent.n_step": "warmup" not in settings["agent"],
        "agent.warmup": choices.get("experiment") in ("neon_paper", "invaders_blog"),
        "agent.epsilon.start": settings["init_from"] and choices.get("agent") != "rainbow",
        "agent.noise.start": settings["init_from"],
    }
    for key, source in LINKS.items():
        same = key in values and source in values and values[key] == values[source]
        if same and key not in given and linked.get(key, True):
            tree.put(settings, key, f"${{{source}}}")
    return settings


def _seeds_and_pruning(old: dict[str, Any], journal: Path) -> tuple[int, bool]:
    """These were kept only inside the fingerprint, so try their values until it comes out."""
    from optuna.distributions import json_to_distribution  # late: only a search needs Optuna

    entries = journal.read_bytes().split(b"\n")[:-1] if journal.exists() else []
    drawn = {
        entry["param_name"]: json_to_distribution(entry["distribution"])
        for entry in map(json.loads, entries)
        if "param_name" in entry
    }
    searched = sorted(map(repr, drawn.items()))
    incidental = ("device", "threads", "checkpoint", "wandb")
    settings = {key: value for key, value in old["config"].items() if key not in incidental}
    settings["eval"] = settings["eval"] | {"video_seconds": None}
    for seeds, prune in itertools.product(range(1, 101), (True, False)):
        content = json.dumps([settings, searched, seeds, prune], sort_keys=True)
        if hashlib.sha256(content.encode()).hexdigest()[:8] == old["fingerprint"]:
            return seeds, prune
    return 1, True  # no trial has begun, so there is nothing to keep apart


def best_config(old: dict[str, Any], path: Path) -> dict[str, Any]:
    """It held only changes to the defaults of its day. The search beside it has those."""
    chosen = {
        group.removeprefix("override "): name
        for entry in old.pop("defaults")
        if isinstance(entry, dict)
        for group, name in entry.items()
    }
    old.pop("tuned", None)  # the search's own config has what it set
    variants = old.pop("search")["variants"].values()
    variant = next((v for v in variants if chosen.items() <= v["choices"].items()), None)
    if variant is None:
        raise RlxError(f"{path} chooses what its search never ran. Repeat the search's command.")
    new = variant["config"] | {"hydra": old.pop("hydra", {})}
    for key, value in tree.values(config(old, path)).items():
        tree.put(new, key, value)
    return {"defaults": ["folders", "_self_"], "stored": {"format": 2, "choices": chosen}} | new
