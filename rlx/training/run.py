"""One training run: its parts, their saved state, and the Trainer that drives them."""

import copy
import dataclasses
import logging
import random
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from lightning.pytorch import Callback, Trainer, seed_everything
from lightning.pytorch.plugins.environments import LightningEnvironment

from rlx import garbage
from rlx.clock import Clock
from rlx.config import hardware, world
from rlx.config.job import Job
from rlx.config.parts import make_parts, unused_settings
from rlx.config.settings import parse
from rlx.config.targets import TARGET
from rlx.envs.live import LiveEnv
from rlx.errors import RlxError
from rlx.runs import checkpoint
from rlx.runs.folder import RunFolder
from rlx.runs.roles import Role, role
from rlx.training.cadence import Cadence
from rlx.training.checkpointer import Checkpointer, require_finite
from rlx.training.live.source import LiveSource
from rlx.training.logbook import Logbook
from rlx.training.progress import Progress
from rlx.training.signals import StopSignals
from rlx.training.source import Simulation, Source
from rlx.training.tracker import Tracker
from rlx.training.validation import Validation
from rlx.tree import leaves, within


class Run:
    """Building it checks every setting and writes nothing. Then `start` or `restore`; `fit`."""

    def __init__(self, job: Job, folder: RunFolder) -> None:
        self.job = job
        settings = parse(job.config)
        self.folder = folder
        garbage.free_earlier_runs()
        hardware.set_threads(settings.threads)
        seed_everything(settings.seed % 2**32, verbose=False)
        envs = world.make_envs(settings)
        self.single_copy = envs.single_copy()
        if self.single_copy and settings.num_envs > 1:
            if "num_envs" in job.given:
                envs.close()
                raise RlxError(
                    f"num_envs={settings.num_envs}, but {self.single_copy}. Set num_envs=1."
                )
            self.job = job.changed(["num_envs=1"])
            settings = dataclasses.replace(settings, num_envs=1)
        self.settings = settings
        parts = make_parts(settings, envs)
        self.unused_settings = unused_settings(settings, parts)
        self.envs, self.chain, _, self.agent, self.replay = parts
        self.clock = Clock(settings.budget, settings.schedule)
        self.signals = StopSignals()
        source = LiveSource if isinstance(self.envs, LiveEnv) else Simulation
        self.source: Source = source(settings, parts, self.clock, self.signals)
        self.tracker = Tracker(folder, settings.wandb)
        self.logbook = Logbook(folder, self.agent, self.source, self.clock, self.tracker)
        episodes = min(settings.eval.periodic_episodes, settings.eval.episodes)
        cadence = Cadence(self.clock, settings.eval.every, settings.eval.times)
        self.validation = Validation(
            self.agent, self.source, episodes, cadence, folder, self.logbook
        )
        if isinstance(self.source, Simulation):
            self.source.turns.callback_due = lambda: self.logbook.cadence.due() or cadence.due()

    @property
    def hardware(self) -> dict[str, Any]:
        """What the automatic settings came to on this machine."""
        precision = "bf16" if self.agent.bf16 else "fp32"
        threads = torch.get_num_threads()
        return {"device": self.agent.device.type, "precision": precision, "threads": threads}

    def start(self) -> None:
        """Get ready for step 0. This too writes nothing."""
        if self.settings.init_from is not None:
            donor = RunFolder(self.settings.init_from)
            with checkpoint.load(donor, donor.best) as best:
                self.agent.adopt(best["weights"])
                self.envs.load_state_dict(best["env_state"])
        self.source.start()

    def save(self) -> None:
        require_finite(self.agent)
        self.validation.keep_provisionally()
        state = {
            "trained_with": dict(leaves(self.job.stored)),
            "best": self.validation.best,
            "env_state": self.envs.state_dict(),
            "python_rng": (random.getstate(), np.random.get_state(legacy=False)),  # noqa: NPY002
            "clock": self.clock.state_dict(),
            "agent": self.agent.training_state(),
            "replay": self.replay.state_dict(),
            "source": self.source.state_dict(),
            "logbook": self.logbook.state_dict(),
            "last_evaluation": self.validation.cadence.last,
            "torch_rng": torch.get_rng_state(),
            "cuda_rng": torch.cuda.get_rng_state() if self.agent.on_gpu else None,
        }
        checkpoint.save(self.folder, self.folder.last, state)

    def restore(self) -> int:
        """Continue from the last checkpoint. Returns how many open episodes were lost."""
        with checkpoint.load(self.folder, self.folder.last) as state:
            self._require_same_settings(state["trained_with"])
            self.envs.load_state_dict(state["env_state"])
            self.clock.load_state_dict(state["clock"])
            self.agent.load_training_state(state["agent"])
            self.replay.load_state_dict(state["replay"])
            lost = self.source.restore(state["source"])
            self.validation.cadence.last = state["last_evaluation"]
            torch.set_rng_state(state["torch_rng"])
            if self.agent.on_gpu and state["cuda_rng"] is not None:
                torch.cuda.set_rng_state(state["cuda_rng"])
            if state["python_rng"] is not None:
                random.setstate(state["python_rng"][0])
                np.random.set_state(state["python_rng"][1])  # noqa: NPY002
            self._on_disk = copy.deepcopy((state["best"], state["logbook"]))
        return lost

    def rewind(self) -> None:
        """Take the folder's other files back to the restored checkpoint."""
        best, logbook = self._on_disk
        self.validation.rewind(best)
        self.logbook.load_state_dict(logbook)

    def _require_same_settings(self, saved: dict[str, Any]) -> None:
        """A user's classes may have moved meanwhile, and an env says what else may change."""
        now, free = dict(leaves(self.job.stored)), [f"env.{key}" for key in self.envs.adjustable]
        for key in saved | now:
            values = [
                str(x.get(key)).rpartition(".")[2] if key.endswith(TARGET) else x.get(key)
                for x in (saved, now)
            ]
            if values[0] != values[1] and role(key) in Role.TRAINED_WITH and not within(key, free):
                raise RlxError(
                    f"{self.folder.config} has {key}={now.get(key)!r}, but the run was trained "
                    f"with {saved.get(key)!r}. Put that back, or start a new run with init_from=RUN."
                )

    def fit(self, *extra: Callback) -> None:
        """Train until the budget is spent or a signal arrives, and save."""
        callbacks = [
            self.signals,
            self.logbook,
            self.validation,
            *extra,
            Checkpointer(self.save, self.settings.checkpoint.every_seconds),
            Progress(self.clock, self.logbook),
        ]
        with _quiet_lightning():
            trainer = Trainer(
                accelerator=self.agent.device.type,
                devices=1,
                max_epochs=1,
                callbacks=callbacks,
                logger=False,
                enable_checkpointing=False,
                enable_progress_bar=False,
                enable_model_summary=False,
                plugins=[LightningEnvironment()],  # one process, also inside a cluster job
            )
            self.clock.start()
            trainer.fit(self.agent, self.source.turns)
            self.clock.stop()

    def close(self) -> None:
        self.source.close()


@contextmanager
def _quiet_lightning() -> Iterator[None]:
    """Its banners, tips and warnings concern supervised training."""
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        yield
