"""Saves all that a run needs to go on exactly, and restores it."""

import copy
import math
import random
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from rlx.agents.agent import Agent
from rlx.common.clock import Clock
from rlx.common.tree import within
from rlx.data.sampler import Sampler
from rlx.errors import RlxError
from rlx.runs import checkpoint
from rlx.runs.folder import RunFolder
from rlx.runs.roles import Role, role
from rlx.training.collector import Collector
from rlx.training.logger import Logger
from rlx.training.validator import Validator, require_finite

TIME_SHARE = 0.01
"""The timer stretches so that saving, however large the replay, takes at most this of a run."""


@dataclass
class Checkpointer:
    folder: RunFolder
    every_seconds: float
    trained_with: dict[str, Any]
    """The config's values by dotted key, to notice an edit that would make it another run."""
    agent: Agent
    collector: Collector
    sampler: Sampler
    validator: Validator
    logger: Logger
    clock: Clock
    _saved_at: float = field(default_factory=time.monotonic)
    _saving_seconds: float = 0.0

    def due(self) -> bool:
        wait = max(self.every_seconds, self._saving_seconds / TIME_SHARE)
        return time.monotonic() >= self._saved_at + wait

    def save(self) -> None:
        began, agent, validator = time.monotonic(), self.agent, self.validator
        require_finite(agent)
        if validator.best["score"] == -math.inf:  # until one is evaluated, the latest is the best
            validator.keep(agent, -math.inf, None)
        self.logger.log_episodes(self.collector)
        state = {
            "trained_with": self.trained_with,
            "clock": self.clock.state_dict(),
            "agent": agent.training_state(),
            "replay": self.sampler.state_dict(),
            "collector": self.collector.state_dict(),
            "env_state": self.collector.envs.state_dict(),
            "logger": self.logger.position(),
            "best": validator.best,
            "last_evaluation": validator.cadence.last,
            "python_rng": (random.getstate(), np.random.get_state(legacy=False)),  # noqa: NPY002
            "torch_rng": torch.get_rng_state(),
            "cuda_rng": torch.cuda.get_rng_state() if agent.on_gpu else None,
        }
        checkpoint.save(self.folder, self.folder.last, state)
        self._saved_at = time.monotonic()
        self._saving_seconds = self._saved_at - began

    def restore(self) -> int:
        """Load the last checkpoint, and write nothing. Returns how many open episodes were lost."""
        with checkpoint.load(self.folder, self.folder.last) as state:
            self._require_same_settings(state["trained_with"])
            self.clock.load_state_dict(state["clock"])
            self.agent.load_training_state(state["agent"])
            self.sampler.load_state_dict(state["replay"])
            self.collector.envs.load_state_dict(state["env_state"])
            lost = 0
            for transition in self.collector.restore(state["collector"]):
                self.sampler.storage.add(transition)
                lost += len(transition.envs)
            self.validator.cadence.last = state["last_evaluation"]
            torch.set_rng_state(state["torch_rng"])
            if self.agent.on_gpu and state["cuda_rng"] is not None:
                torch.cuda.set_rng_state(state["cuda_rng"])
            if state["python_rng"] is not None:
                random.setstate(state["python_rng"][0])
                np.random.set_state(state["python_rng"][1])  # noqa: NPY002
            self._files = copy.deepcopy((state["best"], state["logger"]))
        return lost

    def rewind_files(self) -> None:
        """Take the best policy and the logs back to the restored checkpoint."""
        best, position = self._files
        self.validator.rewind(best)
        self.logger.rewind(position)

    def _require_same_settings(self, saved: dict[str, Any]) -> None:
        """A user's classes may have moved meanwhile, and an env says what else may change."""
        free = [f"env.{key}" for key in self.collector.envs.adjustable]
        for key in saved | self.trained_with:
            then, now = values = saved.get(key), self.trained_with.get(key)
            if key.endswith("_target_"):
                values = str(then).rpartition(".")[2], str(now).rpartition(".")[2]
            if values[0] != values[1] and role(key) in Role.TRAINED_WITH and not within(key, free):
                raise RlxError(
                    f"{self.folder.config} has {key}={now!r}, but the run was trained with "
                    f"{then!r}. Put that back, or start a new run with init_from=RUN."
                )
