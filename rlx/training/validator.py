"""Evaluates the greedy policy now and then, and keeps the best one."""

import copy
import math
import time
from typing import Any

import numpy as np

from rlx.agents.agent import Agent
from rlx.common.clock import Cadence
from rlx.common.console import say, warn
from rlx.envs.batch import EnvBatch
from rlx.errors import Diverged, RlxError, Stopped
from rlx.runs import checkpoint
from rlx.runs.folder import RunFolder
from rlx.training.evaluator import Evaluator


class Validator:
    def __init__(
        self,
        evaluator: Evaluator,
        training_envs: EnvBatch,
        episodes: int,
        cadence: Cadence,
        folder: RunFolder,
    ) -> None:
        self.evaluator = evaluator
        self.training_envs = training_envs
        self.episodes = episodes
        self.cadence = cadence
        self.due = cadence.due
        self.clock = cadence.clock
        self.folder = folder
        self.best: dict[str, Any] = {"score": -math.inf, "max_steps": None}
        """What `best.pt` holds. `last.pt` has a copy, so that the two always belong together."""

    def validate(self, agent: Agent) -> np.ndarray | None:
        """The scores. None if a stop cut it short, and it stays due."""
        require_finite(agent)
        self.evaluator.envs.load_state_dict(self.training_envs.state_dict())
        try:
            with self.clock.running(False):
                ends = self.clock.episodes > 0
                played = self.evaluator.evaluate(agent.act, "validation", self.episodes, ends)
                score, cap = float(played.scores.mean()), played.max_steps
                if played.cut == len(played.scores) and cap != self.best["max_steps"]:
                    say(f"No episode ended, so each is cut at {cap:,} steps: see eval.max_steps.")
                if score >= self.best["score"] or self.best["max_steps"] not in (None, cap):
                    self.keep(agent, score, cap)
        except Stopped:
            return None
        self.cadence.done()
        return played.scores

    def keep(self, agent: Agent, score: float, max_steps: int | None) -> None:
        self.best = {
            "weights": copy.deepcopy(agent.network.state_dict()),
            "env_state": self.training_envs.state_dict(),
            "spaces": self.training_envs.stored_spaces(),
            "score": score,
            "max_steps": max_steps,
            "env_steps": self.clock.steps,
            "ends": self.clock.episodes > 0,
        }
        checkpoint.save(self.folder, self.folder.best, self.best)

    def rewind(self, saved: dict[str, Any] | None) -> None:
        """Make `best.pt` what it was at the checkpoint, which has `saved` unless it is old."""
        path, on_disk = self.folder.best, None
        try:
            with checkpoint.load(self.folder, path) as best:
                on_disk = copy.deepcopy(best)
        except RlxError as error:
            if saved is None and path.exists():
                raise RlxError(f"{error} Or delete it, to go on without the best policy.") from None
            outcome = "The copy in last.pt takes its place" if saved else "A new one will be chosen"
            warn(f"{path} is missing or damaged. {outcome}.")
        if on_disk and on_disk["env_steps"] > self.clock.steps:
            kept = path.rename(path.with_suffix(f".{time.time_ns()}.bak"))
            warn(f"{path.name} came from steps after the checkpoint. It is now {kept}.")
            on_disk = None
        self.best = saved or on_disk or self.best
        if saved and on_disk is None:
            checkpoint.save(self.folder, path, saved)


def require_finite(agent: Agent) -> None:
    """Called before saving, so that a broken network never replaces a good checkpoint."""
    if not all(tensor.isfinite().all() for tensor in (*agent.parameters(), *agent.buffers())):
        raise Diverged("The network's weights became NaN or infinite.")
