"""A run's best policy, with its preprocessing, for programs and for rlx's own commands."""

import copy
import os
from contextlib import closing
from typing import Any

import numpy as np
import torch

from rlx.agents.agent import Agent
from rlx.config import learner, world
from rlx.config.hydra_app import Command
from rlx.config.saved import load_job
from rlx.config.settings import Settings, parse
from rlx.config.targets import TARGET
from rlx.envs.batch import FIRST_ENV, EnvBatch
from rlx.envs.checks import as_observation
from rlx.errors import RlxError
from rlx.preprocess import Observer
from rlx.runs import checkpoint
from rlx.runs.folder import RunFolder
from rlx.seeding import stream


class Policy:
    """Call `reset()` when an episode starts, then the policy itself on each raw observation."""

    def __init__(self, folder: RunFolder, settings: Settings, envs: EnvBatch) -> None:
        self.settings = settings
        self.chain = world.make_chain(settings, envs)
        with torch.random.fork_rng(devices=[]):  # the initial weights are about to be replaced
            self.agent: Agent = learner.make_agent(settings, envs, self.chain, learns=False)
        with checkpoint.load(folder, folder.best) as best:
            self.agent.network.load_state_dict(best["weights"])
            self.env_steps: int = best["env_steps"]
            self.env_state: dict[str, Any] = copy.deepcopy(best["env_state"])
            self.ends: bool = best["ends"]
        envs.load_state_dict(self.env_state)
        self._native_action = envs.native_action
        self._observer = Observer(self.chain, 1, stream(settings.seed, "policy preprocessing"))
        self.reset()

    def reset(self) -> None:
        """Forget the previous episode's frames."""
        self._started = False

    def __call__(self, raw_observation: Any) -> Any:
        action = self.agent.act(self.see(raw_observation))[0]
        return self._native_action(action if action.ndim else action.item())

    def see(self, raw_observation: Any) -> np.ndarray:
        """Take the next raw observation, and return what the network sees: [1, time, *frame]."""
        observer = self._observer
        try:
            raw = as_observation(self.chain.raw_space, raw_observation, first=False)
            (observer.push if self._started else observer.start)(FIRST_ENV, [raw])
        except RlxError as error:
            given, trained = np.shape(raw_observation), self.chain.raw_space.shape
            if trained is None or given == trained:
                raise
            options = {key: value for key, value in self.settings.env.items() if key != TARGET}
            raise RlxError(
                f"This policy was trained on observations of shape {list(trained)}, but got "
                f"{list(given)}. Make the env with the run's settings: {options}."
            ) from error
        self._started = True
        return observer.observations(FIRST_ENV)


def load(run: str | os.PathLike[str], *, trust: bool) -> Policy:
    folder = RunFolder(run)
    settings = parse(load_job(folder, Command(["device=cpu"]), trust=trust).config)
    with closing(world.make_envs(settings)) as envs:
        return Policy(folder, settings, envs)
