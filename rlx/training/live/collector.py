"""The learner's end of a live game: a collector and an evaluator that talk to the actor."""

import queue
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

from rlx.agents.agent import Agent
from rlx.common.clock import Clock
from rlx.common.seeding import Purpose
from rlx.data.sampler import Sampler
from rlx.data.storage import Transition
from rlx.envs.batch import LiveEnv
from rlx.errors import RlxError, Stopped
from rlx.preprocess import Chain
from rlx.report.scores import Evaluation
from rlx.training.collector import Collector
from rlx.training.evaluator import Act, Evaluator
from rlx.training.live import actor
from rlx.training.signals import StopSignals

EXIT_SECONDS = 15


class LiveCollector(Collector):
    """The actor plays on while the learner makes as many of the due updates as time allows."""

    envs: LiveEnv
    most_updates = 4  # then new steps come in and new weights go out

    def __init__(
        self,
        envs: LiveEnv,
        agent: Agent,
        clock: Clock,
        signals: StopSignals,
        make_parts: Callable[[], actor.Parts],
    ) -> None:
        """`make_parts` is pickled, and called in the actor's process."""
        self.envs = envs
        self.finished = []
        self.clock = clock
        self.signals = signals
        self._timing = envs.timing()
        self._link = actor.Link(agent.network)
        self._process = actor.CONTEXT.Process(target=actor.main, args=(make_parts, self._link))
        self._arrived: list[Transition] = []
        self._busy = False
        self._answer: Any = None
        self._act: Act | None = None

    def start(self) -> Iterator[Transition]:
        """The game itself is first touched when collecting begins."""
        self.envs.require_references()
        yield from ()

    def collect(self, agent: Agent, clock: Clock, sampler: Sampler) -> Iterator[Transition]:
        """What the actor has played since the last call."""
        self._link.publish(agent.network)
        if not self._busy:
            self._send("collect", clock.state_dict())
        self._listen(wait=not sampler.updates_due(clock))
        while self._arrived:
            yield self._arrived.pop(0)

    def pause(self) -> Iterator[Transition]:
        self._halt()
        while self._arrived:
            yield self._arrived.pop(0)

    def play(self, act: Act, *arguments: Any) -> Evaluation:
        """Have the actor evaluate, while this process chooses the actions."""
        self._act = act
        if not (self.signals.requested() or self.failure):
            self._send("play", *arguments)
        while self._busy and not self.signals.requested():
            self._listen(wait=True)
        self._halt()
        if self.signals.requested() or self.failure:
            raise Stopped
        return self._answer

    def _send(self, *task: Any) -> None:
        if self._process.pid is None:
            if threading.current_thread() is threading.main_thread():
                handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # the actor inherits this
                self._process.start()
                signal.signal(signal.SIGINT, handler)
            else:
                self._process.start()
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
            transitions, finished, (self.clock.steps, self.clock.episodes), self._timing = content
            self._arrived += transitions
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

    def metrics(self) -> dict[str, float]:
        return self._timing

    def state_dict(self) -> dict[str, Any]:
        return {}

    def restore(self, state: dict[str, Any]) -> Iterator[Transition]:
        return self.start()

    def close(self) -> None:
        if self._process.pid is not None:
            self._halt()
            self._link.to_actor.put(None)
            self._process.join(EXIT_SECONDS)
            self._process.kill()
        super().close()


class LiveEvaluator(Evaluator):
    """There is one game, and it is in the actor's hands."""

    def __init__(self, collector: LiveCollector, chain: Chain, seed: int, max_steps: int | None):
        super().__init__(collector.envs, chain, seed, 1, max_steps)
        self.collector = collector

    def play(self, act: Act, purpose: Purpose, episodes: int, max_steps: int) -> Evaluation:
        return self.collector.play(act, purpose, episodes, max_steps)
