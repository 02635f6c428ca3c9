"""A training run's parts without the Trainer, to time them one at a time."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from stopwatch import now

from rlx.common.clock import Clock
from rlx.config import hardware, hydra_app, world
from rlx.config.parts import make_parts
from rlx.config.settings import parse
from rlx.envs.spaces import action_kind
from rlx.training.collector import Collector
from rlx.training.feeder import Feeder

COMMON = ("threads=1", "device=cpu", "wandb.mode=disabled")


def compose(overrides: Sequence[str]) -> dict[str, Any]:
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
        self.settings = settings = parse(compose(overrides))
        hardware.set_threads(settings.threads)
        envs, chain, reward, self.agent, self.replay = make_parts(
            settings, world.make_envs(settings)
        )
        self.envs, self.chain = envs, chain
        self.clock = Clock(settings.budget, settings.schedule)
        self.collector = Collector(envs, chain, reward, self.replay.ring, settings.seed)
        self.feeder = Feeder(self.replay, chain, self.agent, self.clock)
        self.collector.start()
        self._rng = np.random.default_rng(settings.seed)

    def play_at_random(self, steps: int) -> None:
        def explore(seen: np.ndarray, _: Clock) -> np.ndarray:
            if action_kind(space := self.envs.action_space) == "continuous":
                return self._rng.uniform(-1, 1, (len(seen), *space.shape))
            return self._rng.integers(space.n, size=len(seen))

        while self.clock.steps < steps:
            self.collector.step(explore, self.clock)

    def update(self) -> None:
        """One update as training makes it, sampling included."""
        self.agent.training_step(self.feeder.turn(1))
