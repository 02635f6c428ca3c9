"""One training run: its parts, their saved state, and the Trainer that drives them."""

import dataclasses
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from lightning.pytorch import Callback, Trainer, seed_everything
from lightning.pytorch.plugins.environments import LightningEnvironment

from rlx import garbage
from rlx.clock import Clock
from rlx.config import hardware, world
from rlx.config.parts import make_parts
from rlx.config.settings import Settings
from rlx.config.targets import TARGET
from rlx.config.tree import leaves
from rlx.envs.live import LiveEnv
from rlx.errors import RlxError
from rlx.runs import checkpoint
from rlx.runs.folder import RunFolder
from rlx.training.cadence import Cadence
from rlx.training.checkpointer import Checkpointer, require_finite
from rlx.training.live.source import LiveSource
from rlx.training.logbook import Logbook
from rlx.training.progress import Progress
from rlx.training.signals import StopSignals
from rlx.training.source import Simulation, Source
from rlx.training.tracker import Tracker
from rlx.training.validation import Validation


class Run:
    """Building it checks every setting and writes nothing. Then `start` or `restore`; `fit`."""

    def __init__(self, settings: Settings, folder: RunFolder) -> None:
        self.settings = settings
        self.folder = folder
        garbage.free_earlier_runs()
        hardware.set_threads(settings.threads)
        seed_everything(settings.seed % 2**32, verbose=False)
        parts = make_parts(settings, world.make_envs(settings))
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
            self.agent, self.source.judge, episodes, cadence, folder, self.logbook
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
        self.source.start()

    def save(self) -> None:
        require_finite(self.agent)
        self.validation.keep_provisionally()
        state = {
            "recipe": self._recipe(),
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
            self._require_same_recipe(state["recipe"])
            self.clock.load_state_dict(state["clock"])
            self.agent.load_training_state(state["agent"])
            self.replay.load_state_dict(state["replay"])
            lost = self.source.restore(state["source"])
            self.validation.cadence.last = state["last_evaluation"]
            torch.set_rng_state(state["torch_rng"])
            if self.agent.on_gpu and state["cuda_rng"] is not None:
                torch.cuda.set_rng_state(state["cuda_rng"])
            self.logbook.load_state_dict(state["logbook"])
        return lost

    def _recipe(self) -> dict[str, str]:
        """The settings that the saved state depends on. A user's classes may move meanwhile."""
        config = dataclasses.asdict(self.settings)
        parts = "seed", "schedule", "num_envs", "replay", "preprocess", "network", "reward", "agent"
        found = leaves({name: config[name] for name in parts})
        return {key: repr(value) for key, value in found if not key.endswith(TARGET)}

    def _require_same_recipe(self, saved: dict[str, str]) -> None:
        now = self._recipe()
        for key in (key for key in saved if saved[key] != now.get(key)):
            raise RlxError(
                f"{self.folder.config} has {key}={now.get(key)}, but the run was trained with "
                f"{saved[key]}. Put that back, or start a new run with init_from=RUN."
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
