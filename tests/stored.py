"""Checks on what an earlier rlx stored. They read files and know nothing of rlx's insides."""

import csv
from pathlib import Path

import torch
import yaml

from tests.commands import ROOT, read_json, saved_state

STORED = ROOT / "tests/data/format-1"
COMMANDS = read_json(STORED / "commands.json")
"""What made each fixture, in a folder laid out as this one, and what its policy did then."""
RENAMED = {"agent.optimizer.final_lr": "agent.optimizer.final_lr_fraction"}


def flatten(tree, prefix=""):
    """Settings by their dotted names, with one spelling for those that have had two."""
    if not isinstance(tree, dict):
        return {RENAMED.get(prefix[:-1], prefix[:-1]): tree}
    return {k: v for name in tree for k, v in flatten(tree[name], f"{prefix}{name}.").items()}


def read_settings(path):
    return flatten(yaml.safe_load(Path(path).read_text()))


def changed(then, now):
    """The stored settings that are lost or different. A later rlx may add others."""
    pairs = {key: (value, now.get(key, "missing")) for key, value in then.items()}
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}


def read_table(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def contents(folder):
    """Every file, but for locks and what `rlx eval` adds."""
    files = {p.relative_to(folder): p for p in Path(folder).rglob("[!.]*") if p.is_file()}
    return {name: p.read_bytes() for name, p in files.items() if name.parts[0] != "eval"}


def assert_resumed(name, steps):
    """The copy of a stored run in the working folder has gone on from it, to `steps`."""
    then, now = saved_state(STORED / name), saved_state(name)
    assert now["clock"]["steps"] == read_json(f"{name}/result.json")["env_steps"] == steps
    assert now["clock"]["episodes"] == len(read_table(f"{name}/episodes.csv"))
    assert now["clock"]["seconds"] > then["clock"]["seconds"]
    updates = now["clock"]["updates"] - then["clock"]["updates"]
    assert updates > 0
    assert _optimizer_steps(now) == _optimizer_steps(then) + updates
    assert _ring(now)["written"] >= _ring(then)["written"] + steps - then["clock"]["steps"]

    for table in ("episodes.csv", "training.csv", "evaluations.csv"):
        old, new = read_table(STORED / name / table), read_table(Path(name, table))
        assert [{key: row[key] for key in old[0]} for row in new[: len(old)]] == old, table
        assert all(int(row["env_steps"]) > then["clock"]["steps"] for row in new[len(old) :])
    episodes = [int(row["episode"]) for row in read_table(f"{name}/episodes.csv")]
    assert episodes == list(range(1, len(episodes) + 1))


def assert_replay_and_weights_kept(name):
    """For a resume of a few steps, which overwrites few slots and moves the weights little."""
    then, now = saved_state(STORED / name), saved_state(name)
    old, new = _ring(then), _ring(now)
    slots = len(new["frames"])
    overwritten = {count % slots for count in range(old["written"], new["written"])}
    unplayed = set(old["heads"].tolist())  # each env's latest frame, which had no action yet
    kept = sorted(set(range(len(old["frames"]))) - overwritten - unplayed)
    assert len(kept) > len(old["frames"]) / 2
    for column in ("frames", "actions", "rewards"):
        assert torch.equal(new[column][kept], old[column][kept]), column

    layers = {key: value for key, value in then["agent"]["weights"].items() if value.ndim > 1}
    before = torch.cat([value.flatten() for value in layers.values()])
    after = torch.cat([now["agent"]["weights"][key].flatten() for key in layers])
    assert 0 < (after - before).norm() < 0.1 * before.norm()


def _ring(state):
    ring = state["replay"]["ring"].items()
    return {key: x.get("numpy array", x) if isinstance(x, dict) else x for key, x in ring}


def _optimizer_steps(state):
    return max(int(moments["step"]) for moments in state["agent"]["optimizer"]["state"].values())
