"""Evaluates the greedy policy now and then, and keeps the best one."""

import copy
import math
import time
from contextlib import suppress
from typing import Any

from lightning.pytorch import Callback

from rlx.agents.agent import Agent
from rlx.clock import Clock
from rlx.console import say
from rlx.errors import RlxError, Stopped
from rlx.runs import checkpoint
from rlx.runs.folder import RunFolder
from rlx.training.cadence import Cadence
from rlx.training.checkpointer import require_finite
from rlx.training.logbook import Logbook
from rlx.training.source import Source


class Validation(Callback):
    def __init__(
        self,
        agent: Agent,
        source: Source,
        episodes: int,
        cadence: Cadence,
        folder: RunFolder,
        logbook: Logbook,
    ) -> None:
        self.agent = agent
        self.source = source
        self.episodes = episodes
        self.cadence = cadence
        self.clock: Clock = cadence.clock
        self.folder = folder
        self.logbook = logbook
        self.best: dict[str, Any] = {"score": -math.inf, "max_steps": None}
        """What `best.pt` holds. `last.pt` has a copy, so that the two always belong together."""
        self.scores: list[float] = []
        """The mean of each evaluation since this process began."""

    def on_train_start(self, *_: Any) -> None:
        self._evaluate_if_due()  # the one that a stop cut short

    def on_train_batch_end(self, *_: Any) -> None:
        self._evaluate_if_due()

    def _evaluate_if_due(self) -> None:
        if not self.cadence.due():
            return
        require_finite(self.agent)
        with suppress(Stopped), self.clock.paused(), self.source.evaluating() as judge:
            ends = self.clock.episodes > 0
            played = judge.evaluate(self.agent.act, "validation", self.episodes, ends)
            score = float(played.scores.mean())
            if score >= self.best["score"] or self.best["max_steps"] not in (
                None,
                played.max_steps,
            ):
                self._keep(score, played.max_steps)
            self.scores.append(score)
            self.logbook.add_evaluation(played.scores)
            self.cadence.done()

    def keep_provisionally(self) -> None:
        """Until a policy has been evaluated, the latest counts as the best."""
        if self.best["score"] == -math.inf:
            self._keep(-math.inf, None)

    def _keep(self, score: float, max_steps: int | None) -> None:
        state = {
            "weights": self.agent.network.state_dict(),
            "env_state": self.source.envs.state_dict(),
        }
        self.best = copy.deepcopy(state) | {"score": score, "env_steps": self.clock.steps}
        self.best |= {"max_steps": max_steps, "ends": self.clock.episodes > 0}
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
            say(f"{path} is missing or damaged. {outcome}.", error=True)
        if on_disk and on_disk["env_steps"] > self.clock.steps:
            kept = path.rename(path.with_suffix(f".{time.time_ns()}.bak"))
            say(f"{path.name} came from steps after the checkpoint. It is now {kept}.", error=True)
            on_disk = None
        self.best = saved or on_disk or self.best
        if saved and on_disk is None:
            checkpoint.save(self.folder, path, saved)
