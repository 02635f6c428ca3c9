"""The actor's process: it alone touches the game, and does the tasks that the learner sends."""

import ctypes
import gc
import multiprocessing
import queue
import signal
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from torch import nn

from rlx.agents.agent import Agent
from rlx.common.clock import Clock
from rlx.data.storage import Transition
from rlx.envs.batch import LiveEnv
from rlx.errors import RlxError, Stopped
from rlx.report.scores import Evaluation
from rlx.training.collector import Collector
from rlx.training.evaluator import Evaluator

CONTEXT = multiprocessing.get_context("spawn")  # a forked copy of torch's thread pool can hang


class Link:
    """Queues never block their sender, and the actor never waits for the weights' lock."""

    def __init__(self, network: nn.Module) -> None:
        self.to_actor: multiprocessing.Queue[Any] = CONTEXT.Queue()
        self.to_learner: multiprocessing.Queue[tuple[str, Any]] = CONTEXT.Queue()
        self.halt = CONTEXT.RawValue(ctypes.c_bool)
        """Set by the learner: abandon the present task."""
        size = sum(tensor.numel() for tensor in _tensors(network))
        self._weights = CONTEXT.Array(ctypes.c_float, size)

    def publish(self, network: nn.Module) -> None:
        with self._weights.get_lock():
            for own, shared in self._pairs(network):
                shared.copy_(own)

    def fetch(self, network: nn.Module, *, wait: bool) -> None:
        """Copy the latest weights into `network`, unless the learner is writing them just now."""
        lock = self._weights.get_lock()
        if lock.acquire(wait):
            try:
                for own, shared in self._pairs(network):
                    own.copy_(shared)
            finally:
                lock.release()

    def _pairs(self, network: nn.Module) -> list[tuple[torch.Tensor, torch.Tensor]]:
        own = _tensors(network)
        flat = torch.frombuffer(self._weights.get_obj(), dtype=torch.float32)
        parts = flat.split([tensor.numel() for tensor in own])
        return [(tensor, part.view(tensor.shape)) for tensor, part in zip(own, parts, strict=True)]


def _tensors(network: nn.Module) -> list[torch.Tensor]:
    return [tensor for tensor in network.state_dict().values() if tensor.is_floating_point()]


POLL_SECONDS = 0.05


class Halted(BaseException):
    """The learner wants the present task abandoned."""


class Parts(NamedTuple):
    agent: Agent
    collector: Collector
    evaluator: Evaluator
    clock: Clock


class Actor:
    def __init__(self, parts: Parts, link: Link) -> None:
        self.agent, self.collector, self.evaluator, self.clock = parts
        self.link = link
        self.envs = cast(LiveEnv, self.collector.envs)
        self.envs.while_waiting = self._use_the_wait
        self._queue: list[Transition] = []  # sent to the learner once the next key is down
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
        self._queue.extend(list(self.collector.start()))
        while not self.clock.finished:
            for transition in self.collector.step(self.agent, self.clock):
                self._queue.append(transition)  # one by one: the wait for a restart sends them
            self._check()

    def play(self, *arguments: Any) -> Evaluation:
        """The learner is idle meanwhile, so it chooses the actions, with any weights it likes."""

        def ask(observations: np.ndarray) -> np.ndarray:
            self.link.to_learner.put(("act", observations))
            return self._receive()

        return self.evaluator.play(ask, *arguments)

    def _use_the_wait(self) -> None:
        """Chores happen here, between a key and the next capture, where they delay nothing."""
        self._check()
        if self._queue:
            self._report()
            self.link.fetch(self.agent.network, wait=False)

    def _report(self) -> None:
        if self._queue:
            finished = self.collector.finished
            counts = self.clock.steps, self.clock.episodes
            news = self._queue, finished[:], counts, self.envs.timing()
            self.link.to_learner.put(("played", news))
            self._queue = []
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


def main(make_parts: Callable[[], Parts], link: Link) -> None:
    for name in {"SIGINT", "SIGHUP"} & set(vars(signal)):
        signal.signal(getattr(signal, name), signal.SIG_IGN)  # the learner gets them too, and saves
    actor = Actor(make_parts(), link)
    with closing(actor.envs):
        gc.freeze()  # or a full collection would walk through all of torch, and miss a deadline
        actor.serve()
