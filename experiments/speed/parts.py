"""A training run's parts without the Trainer, to time them one at a time."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace

import numpy as np
from stopwatch import now

from rlx.agents.agent import Iteration
from rlx.common.clock import Clock
from rlx.config import hydra_app
from rlx.config.job import Job
from rlx.envs.spaces import action_kind
from rlx.runs.folder import RunFolder

COMMON = ("threads=1", "device=cpu", "wandb.mode=disabled")


def compose(overrides: Sequence[str]) -> Job:
    return hydra_app.compose([*COMMON, *overrides])


def seconds_per_call(call: Callable[[], object], seconds: float) -> float:
    """The mean over about that long, after two calls that warm it up."""
    call(), call()
    calls, start = 0, now()
    while (elapsed := now() - start) < seconds or not calls:
        call()
        calls += 1
    return elapsed / calls


class Rig:
    def __init__(self, overrides: Sequence[str]) -> None:
        from rlx.config.build import make_experiment  # late: no part of a peer's start-up

        experiment = make_experiment(compose(overrides), RunFolder("never-written"))
        experiment.start()
        self.settings, self.loop = experiment.settings, experiment.loop
        self.agent, self.sampler, self.clock = self.loop.agent, self.loop.sampler, self.loop.clock
        self.envs, self.chain = self.loop.collector.envs, self.sampler.spec.chain
        self._rng = np.random.default_rng(self.settings.seed)

    def play_round(self) -> None:
        """One step of every env as training takes it, acting and storing included."""
        self.loop.store(self.loop.collector.step(self.agent, self.clock))

    def play_at_random(self, steps: int) -> None:
        def explore(seen: np.ndarray, _: Clock) -> np.ndarray:
            if action_kind(space := self.envs.action_space) == "continuous":
                return self._rng.uniform(-1, 1, (len(seen), *space.shape))
            return self._rng.integers(space.n, size=len(seen))

        player = SimpleNamespace(explore=explore, info_fields=())
        while self.clock.steps < steps:
            self.loop.store(self.loop.collector.step(player, self.clock))

    def update(self) -> None:
        """One update as training makes it, sampling included."""
        self.agent.training_step(Iteration(self.clock, [self.sampler.sample(self.clock)]))
        self.clock.updates += 1
