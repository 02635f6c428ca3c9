"""The Trainer's data loader: collecting and learning take turns, which keeps runs repeatable."""

import math
import time
from collections.abc import Callable, Iterator

from rlx.agents.agent import Agent, Batch, Turn
from rlx.clock import Clock
from rlx.preprocess import Chain
from rlx.replay import Replay
from rlx.training.collector import Collector
from rlx.training.feeder import MANY_TURNS, Feeder

TURN_SECONDS = 0.05


class Experience:
    """A Lightning step costs a fifth as much as a small update, so one turn holds many rounds of
    playing and learning. Where turns end has no bearing on what is learned."""

    def __init__(
        self,
        collector: Collector,
        replay: Replay,
        chain: Chain,
        agent: Agent,
        clock: Clock,
        stopping: Callable[[], bool],
    ) -> None:
        self.collector = collector
        self.feeder = Feeder(replay, chain, agent, clock)
        self.agent = agent
        self.clock = clock
        self.stopping = stopping
        self.callback_due: Callable[[], bool] = lambda: True
        """Ends a turn early, so that logs and evaluations fall on their own steps."""

    def __len__(self) -> int:
        return MANY_TURNS

    def __iter__(self) -> Iterator[Turn]:
        while not self.clock.finished and not self.stopping():
            self._play()
            yield Turn(self.clock, self._batches())

    def _batches(self) -> Iterator[Batch]:
        end = time.monotonic() + TURN_SECONDS
        while True:
            yield from self.feeder.turn(self.feeder.updates_due()).batches
            over = self.clock.finished or self.stopping()
            if over or self.callback_due() or time.monotonic() > end:
                return
            self._play()

    def _play(self) -> None:
        """Until an update is due. Counted from step 0, so that a longer budget stays in step."""
        clock, envs = self.clock, self.collector.copies
        stretch = envs * math.ceil(self.agent.options.steps_per_update / envs)
        until = clock.steps - clock.steps % stretch + stretch
        while clock.steps < until and not clock.finished:
            self.collector.step(self.agent.explore, clock)
