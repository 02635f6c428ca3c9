"""The actor's process: it alone touches the game, and does the tasks that the learner sends."""

import dataclasses
import gc
import multiprocessing
import queue
import signal
import traceback
from contextlib import closing, suppress
from typing import Any, cast

import numpy as np

from rlx.clock import Clock
from rlx.config import hardware, learner, world
from rlx.config.settings import Settings
from rlx.envs.live import LiveEnv
from rlx.errors import RlxError, Stopped
from rlx.replay import Ring
from rlx.report.scores import Evaluation
from rlx.seeding import Purpose
from rlx.training.collector import Collector
from rlx.training.live.link import Link

POLL_SECONDS = 0.05


class Halted(BaseException):
    """The learner wants the present task abandoned."""


class Mailbag:
    """Stands in for the learner's ring. What is written to it is sent once the key is down."""

    heads = np.zeros(1)

    def __init__(self) -> None:
        self.writes: list[tuple[str, tuple[np.ndarray, ...]]] = []

    def begin(self, *arrays: np.ndarray) -> None:
        self.writes.append(("begin", arrays))

    def extend(self, *arrays: np.ndarray) -> None:
        self.writes.append(("extend", arrays))


class Actor:
    def __init__(self, settings: Settings, link: Link, envs: LiveEnv) -> None:
        self.link = link
        self.envs = envs
        envs.while_waiting = self._use_the_wait
        chain = world.make_chain(settings, envs)
        self.agent = learner.make_agent(settings, envs, chain, learns=False)
        self.mailbag = Mailbag()
        reward = world.make_reward(settings, envs)
        self.collector = Collector(envs, chain, reward, cast(Ring, self.mailbag), settings.seed)
        self.judge = world.make_judge(settings, envs, chain)
        self.clock = Clock(settings.budget, settings.schedule)
        self._terminated = False
        signal.signal(signal.SIGTERM, lambda *_: setattr(self, "_terminated", True))

    def serve(self) -> None:
        """Do each task, and answer with how it ended. None in place of a task ends the process."""
        while (task := self._receive()) is not None:
            name, *arguments = task
            answer: tuple[str, Any]
            try:
                answer = "done", getattr(self, name)(*arguments)
            except Halted:
                answer = "done", None
            except Stopped:
                answer = "stopped", None
            except RlxError as error:
                answer = "failed", error
            except Exception:
                answer = "failed", RuntimeError(f"In the actor:\n{traceback.format_exc()}")
            self.envs.release()
            self._report()
            self.link.to_learner.put(answer)

    def collect(self, counters: dict[str, Any]) -> None:
        self.clock.load_state_dict(counters)
        self.link.fetch(self.agent.network, wait=True)
        self.collector.start()
        while not self.clock.finished:
            self.collector.step(self.agent.explore, self.clock)
            self._check()

    def evaluate(self, purpose: Purpose, episodes: int) -> Evaluation:
        """The learner is idle meanwhile, so it chooses the actions, with any weights it likes."""

        def ask(observations: np.ndarray) -> np.ndarray:
            self.link.to_learner.put(("act", observations))
            return self._receive()

        return self.judge.evaluate(ask, purpose, episodes)

    def random_play(self, like: Evaluation) -> Evaluation:
        return self.judge.random_play(like)

    def _use_the_wait(self) -> None:
        """Chores happen here, between a key and the next capture, where they delay nothing."""
        self._check()
        if self.mailbag.writes:
            self._report()
            self.link.fetch(self.agent.network, wait=False)

    def _report(self) -> None:
        if self.mailbag.writes:
            finished = self.collector.finished
            counts = self.clock.steps, self.clock.episodes
            news = self.mailbag.writes, finished[:], counts, self.envs.timing()
            self.link.to_learner.put(("played", news))
            self.mailbag.writes = []
            finished.clear()

    def _check(self) -> None:
        _exit_if_orphaned(self.link)
        if self._terminated:
            raise Stopped
        if self.link.halt.value:
            raise Halted

    def _receive(self) -> Any:
        while True:
            _exit_if_orphaned(self.link)
            with suppress(queue.Empty):
                return self.link.to_actor.get(timeout=POLL_SECONDS)


def _exit_if_orphaned(link: Link) -> None:
    """A killed learner must not leave something behind that presses keys."""
    parent = multiprocessing.parent_process()
    if parent is not None and not parent.is_alive():
        link.to_learner.cancel_join_thread()
        raise SystemExit(1)


def main(settings: Settings, link: Link) -> None:
    for name in {"SIGINT", "SIGHUP"} & set(vars(signal)):
        signal.signal(getattr(signal, name), signal.SIG_IGN)  # the learner gets them too, and saves
    hardware.set_threads(1)
    settings = dataclasses.replace(settings, device="cpu")
    with closing(cast(LiveEnv, world.make_envs(settings))) as envs:
        actor = Actor(settings, link, envs)
        gc.freeze()  # or a full collection would walk through all of torch, and miss a deadline
        actor.serve()
