"""The learner's end of a live game."""

import queue
import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Self

from rlx.agents.agent import Turn
from rlx.clock import Clock
from rlx.config.parts import Parts
from rlx.config.settings import Settings
from rlx.envs.live import LiveEnv
from rlx.errors import RlxError, Stopped
from rlx.report.scores import Evaluation
from rlx.seeding import Purpose
from rlx.training.collector import Episode
from rlx.training.evaluation import Act
from rlx.training.feeder import MANY_TURNS, Feeder
from rlx.training.live import actor
from rlx.training.live.link import CONTEXT, Link
from rlx.training.signals import StopSignals

UPDATES_PER_TURN = 4
"""Then new steps are taken in and new weights go out."""
EXIT_SECONDS = 15


class LiveSource:
    """Serves as its own loader and judge: there is one game, and both must take turns at it."""

    def __init__(
        self, settings: Settings, parts: Parts, clock: Clock, signals: StopSignals
    ) -> None:
        envs, chain, _, agent, replay = parts
        assert isinstance(envs, LiveEnv)
        self.finished: list[Episode] = []
        self.failure: Exception | None = None
        self.turns = self
        self.envs = envs
        self.agent = agent
        self.ring = replay.ring
        self.clock = clock
        self.signals = signals
        self._feeder = Feeder(replay, chain, agent, clock)
        self._timing = envs.timing()
        self._link = Link(agent.network)
        self._process = CONTEXT.Process(target=actor.main, args=(settings, self._link))
        self._busy = False
        self._answer: Any = None
        self._act: Act | None = None

    def __len__(self) -> int:
        return MANY_TURNS

    def __iter__(self) -> Iterator[Turn]:
        """Learn as much as time allows, up to the configured updates for each step."""
        while not (self.clock.finished or self.signals.requested() or self.failure):
            self._link.publish(self.agent.network)
            if not self._busy:
                self._send("collect", self.clock.state_dict())
            self._listen(wait=not self._feeder.updates_due())
            yield self._feeder.turn(min(self._feeder.updates_due(), UPDATES_PER_TURN))
        self._halt()

    def evaluating(self, env_state: dict[str, Any] | None = None) -> AbstractContextManager[Self]:
        return nullcontext(self)

    def evaluate(self, act: Act, purpose: Purpose, episodes: int, ends: bool) -> Evaluation:
        self._act = act
        return self._evaluate("evaluate", purpose, episodes)

    def random_play(self, like: Evaluation) -> Evaluation:
        return self._evaluate("random_play", like)

    def _evaluate(self, *task: Any) -> Evaluation:
        self._halt()
        if not (self.signals.requested() or self.failure):
            self._send(*task)
        while self._busy and not self.signals.requested():
            self._listen(wait=True)
        self._halt()
        if self.signals.requested() or self.failure:
            raise Stopped
        return self._answer

    def _send(self, *task: Any) -> None:
        if self._process.pid is None:
            handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # the actor inherits this
            self._process.start()
            signal.signal(signal.SIGINT, handler)
        self._busy = True
        self._link.to_actor.put(task)

    def _halt(self) -> None:
        """End the actor's task, and take in all that it played until then."""
        self._link.halt.value = True
        while self._busy:
            self._listen(wait=True)
        self._link.halt.value = False

    def _listen(self, *, wait: bool) -> None:
        """Handle every message that has arrived; with `wait`, give the first a moment to."""
        try:
            self._handle(*self._link.to_learner.get(wait, actor.POLL_SECONDS))
            while not self._link.to_learner.empty():
                self._handle(*self._link.to_learner.get())
        except queue.Empty:
            if not self._process.is_alive():
                code = self._process.exitcode
                self._handle("failed", RlxError(f"The actor's process ended with code {code}."))

    def _handle(self, kind: str, content: Any) -> None:
        if kind == "played":
            writes, finished, (self.clock.steps, self.clock.episodes), self._timing = content
            for method, arrays in writes:
                getattr(self.ring, method)(*arrays)
            self.finished += finished
        elif kind == "act":
            assert self._act is not None
            self._link.to_actor.put(self._act(content))
        else:
            self._busy, self._answer = False, content
            if kind == "stopped":
                self.signals.request()
            elif kind == "failed":
                self.failure = content

    def start(self) -> None:
        """The game itself is first touched when training begins."""
        self.envs.require_references()

    def restore(self, state: dict[str, Any]) -> int:
        return 1

    def state_dict(self) -> dict[str, Any]:
        return {}

    def metrics(self) -> dict[str, float]:
        return self._timing

    def close(self) -> None:
        if self._process.pid is not None:
            self._halt()
            self._link.to_actor.put(None)
            self._process.join(EXIT_SECONDS)
            self._process.kill()
