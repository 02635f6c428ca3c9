"""Finds runs under folders, and reads what a comparison needs of each."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from rlx.common.console import printable
from rlx.common.tree import as_text, key_of, values, within
from rlx.errors import RlxError
from rlx.runs.folder import RunFolder
from rlx.runs.roles import Role, role

Texts = dict[str, str]
"""Values as text under dotted keys."""

STEP_ORDER = "preprocess.(order)"


def split(config: Mapping[str, Any], views: Sequence[str]) -> tuple[Texts, Texts]:
    """The game, and the settings to compare on it.

    `views` are the env's settings that leave its game as it is. Any other may change what a score
    means, so it keeps runs apart.
    """
    ignored = Role.INCIDENTAL | Role.SEED
    flat = {k: as_text(value) for k, value in values(config).items() if role(k) not in ignored}
    for unit in ("steps", "episodes"):  # they part only where the user says so
        if flat.get(f"schedule.{unit}") == flat.get(unit):
            flat.pop(f"schedule.{unit}", None)
    if isinstance(chain := config.get("preprocess"), dict):
        flat[STEP_ORDER] = as_text([name for name, step in chain.items() if step])
    views = [f"env.{name}" for name in views]
    game = {k: text for k, text in flat.items() if role(k) is Role.GAME and not within(k, views)}
    return game, {key: text for key, text in flat.items() if key not in game}


def identity(settings: Texts) -> frozenset[tuple[str, str]]:
    """Null counts as absent, so that runs from before an option existed group with later ones."""
    return frozenset(item for item in settings.items() if item[1] != "null")


def differing(all_settings: Sequence[Texts]) -> list[str]:
    """The keys whose value is not the same in all, the shallowest first."""
    keys = {key for settings in all_settings for key in settings}
    varied = [key for key in keys if len({settings.get(key) for settings in all_settings}) > 1]
    return sorted(varied, key=lambda key: (key.count("."), key))


_DAMAGE = (
    ValueError,
    KeyError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
)
"""What reading a file of the wrong shape raises."""


@dataclass(frozen=True, eq=False)
class SavedRun:
    path: Path
    id: str
    seed: int
    game: Texts
    settings: Texts
    choices: Texts
    """The option taken in each config group."""
    overridden: frozenset[str]
    """The keys and groups that its command line set."""
    evaluations: np.ndarray
    """(evaluations, 3): env steps, training seconds and score."""
    score: float | None
    """None until the run has finished."""
    env_steps: float
    train_seconds: float
    random_score: float | None


@dataclass
class Found:
    runs: list[SavedRun] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Why each unreadable run or folder was left out."""
    copies: list[Path] = field(default_factory=list)


def find_runs(folders: Iterable[Path]) -> Found:
    """Every readable run at any depth, once. Of a run's copies, the one that got furthest."""
    found = Found()
    runs = []
    for folder in _run_folders(folders, found.skipped):
        try:
            runs.append(read_run(folder))
        except RlxError as error:
            found.skipped.append(" ".join(str(error).split()))
        except OSError as error:
            found.skipped.append(f"{error.filename}: {error.strerror}.")
    seen = set()
    for run in sorted(runs, key=lambda run: (run.score is None, -run.env_steps, run.path)):
        identity = (run.id, run.seed, frozenset((run.game | run.settings).items()))
        if identity in seen:
            found.copies.append(run.path)
        else:
            seen.add(identity)
            found.runs.append(run)
    found.runs.sort(key=lambda run: (run.seed, run.path))
    return found


def read_run(folder: RunFolder) -> SavedRun:
    reading = folder.record
    try:
        record = folder.read_record()
        run_id = str(record["id"])
        choices = {k: as_text(v) for k, v in record.get("choices", {}).items() if v is not None}
        overridden = set(map(key_of, record.get("overrides", ())))

        reading = folder.result
        score = random_score = None
        result = folder.read_result()
        if result is not None:
            score = _finite(result["score_mean"])
            steps, seconds = _finite(result["env_steps"]), _finite(result["train_seconds"])
            random_score = result.get("random_score") and _finite(result["random_score"])

        reading = folder.config
        # A run that went on after its result, and has not finished again, counts as it was then.
        config = folder.read_config() | (result["budget"] if result else {})
        seed, (game, settings) = int(config["seed"]), split(config, record["views"])
        game["env._target_"] = config["env"]["_target_"]
        if record["code"]:
            settings["code"] = str(record["code"]["digest"])

        reading = folder.table("evaluations").path
        rows = folder.read_table("evaluations")
        points = np.array([(r["env_steps"], r["train_seconds"], r["score_mean"]) for r in rows])
        points = points.reshape(-1, 3)
        points = points[np.isfinite(points).all(axis=1)]
        if result is None:
            steps, seconds = points[:, :2].max(axis=0, initial=0).tolist()
        points = points[points[:, 0] <= steps]
    except _DAMAGE as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise RlxError(f"{reading} is damaged: {cause}.") from error
    return SavedRun(
        path=folder.path,
        id=run_id,
        seed=seed,
        game=game,
        settings=settings,
        choices=choices,
        overridden=frozenset(overridden),
        evaluations=points,
        score=score,
        env_steps=steps,
        train_seconds=seconds,
        random_score=random_score,
    )


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(f"{value} is not a finite number")
    return float(value)


def _run_folders(roots: Iterable[Path], skipped: list[str]) -> Iterator[RunFolder]:
    """Links are followed, since a folder of links is a handy way to pick runs."""

    def unreadable(error: OSError) -> None:
        skipped.append(f"{error.filename}: {error.strerror}.")

    visited = set()
    for root in sorted(roots):
        if not root.is_dir():
            state = "is not a folder" if root.exists() else "is missing"
            raise RlxError(f"{printable(str(root))} {state}. Give folders that hold runs.")
        for path, children, files in os.walk(root, onerror=unreadable, followlinks=True):
            if (real := os.path.realpath(path)) in visited:
                children.clear()
                continue
            visited.add(real)
            folder = RunFolder(path)
            if folder.record.name in files or folder.table("evaluations").copy.name in files:
                own = {
                    folder.checkpoints.name,
                    folder.history.name,
                    folder.wandb.name,
                    folder.evals.name,
                }
                children[:] = set(children) - own
                yield folder
            children.sort()
