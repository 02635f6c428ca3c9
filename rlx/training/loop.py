"""The training loop: collect, store, sample, update, evaluate, save.

The loop is the data loader of a Lightning Trainer, and the agent's `training_step` is the update.
Collecting and learning alternate in a fixed order, so the same seed gives the same run.
"""

import copy
import logging
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from lightning.pytorch import Callback, Trainer
from lightning.pytorch.callbacks import Checkpoint, LambdaCallback, ProgressBar
from lightning.pytorch.loggers import Logger as LightningLogger
from lightning.pytorch.plugins.environments import LightningEnvironment

from rlx.agents.agent import Agent, Iteration
from rlx.common.clock import Clock
from rlx.data.sampler import Batch, Sampler
from rlx.data.storage import Transition
from rlx.training.checkpointer import Checkpointer
from rlx.training.collector import Collector
from rlx.training.logger import Logger, Progress
from rlx.training.signals import StopSignals
from rlx.training.validator import Validator

ITERATION_SECONDS = 0.05
"""A Lightning step costs a fifth as much as a small update, so one step holds many updates."""


@dataclass
class Loop:
    agent: Agent
    collector: Collector
    sampler: Sampler
    validator: Validator
    logger: Logger
    checkpointer: Checkpointer
    clock: Clock
    signals: StopSignals
    pauses: list[Callable[[], bool]] = field(default_factory=list)
    """More reasons to end an iteration, for a callback that must run at a particular step."""

    def batches(self) -> Iterator[Batch]:
        """One iteration. Where it ends has no bearing on what is learned."""
        clock, sampler, deadline = self.clock, self.sampler, time.monotonic() + ITERATION_SECONDS
        while True:
            # Collect and store, until the next update is due.
            self.store(self.collector.collect(self.agent, clock, sampler))
            # Sample. `Agent.training_step` takes each batch and updates: see `DQN.update`.
            yield from sampler.batches(clock, self.collector.most_updates)

            due = self.logger.due() or self.evaluation_due() or any(due() for due in self.pauses)
            if due or self.done() or time.monotonic() > deadline:
                return

    def __iter__(self) -> Iterator[Iteration]:
        """One Lightning epoch, which ends with an evaluation."""
        evaluated = False
        while not evaluated:
            if not (self.evaluation_due() or self.done()):  # a resumed run may owe an evaluation
                yield Iteration(self.clock, self.batches())
            if self.logger.due():
                self.logger.log_training(self.agent, self.collector)
            if evaluated := self.evaluation_due():
                self.evaluate()
            if self.checkpointer.due():
                self.checkpointer.save()
            if self.done():
                self.agent.trainer.should_stop = True
                return

    def evaluate(self) -> None:
        """Score the greedy policy, and keep it if it is the best so far."""
        collector = self.collector
        self.store(collector.pause())
        open_episode = copy.deepcopy(collector.state_dict()) if collector.shares_env else None
        if (scores := self.validator.validate(self.agent)) is not None:
            self.logger.log_evaluation(scores)
        if open_episode:
            self.store(collector.restore(open_episode))

    def run(
        self, callbacks: Sequence[Callback] = (), loggers: Sequence[LightningLogger] = ()
    ) -> None:
        """Train until the budget is spent, a callback says stop or a signal arrives. Then save."""
        # Its tips and warnings concern supervised training.
        logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
        # Over Lightning's own handler, which exits 0 without a checkpoint.
        on_signals = LambdaCallback(on_train_start=self.signals.install)
        with warnings.catch_warnings(), self.clock.running():
            warnings.filterwarnings("ignore", module="lightning")
            Trainer(
                accelerator=self.agent.device.type,
                devices=1,
                max_epochs=-1,
                callbacks=[on_signals, self.logger, Progress(self.logger), *callbacks],
                logger=list(loggers) or False,
                enable_checkpointing=any(isinstance(c, Checkpoint) for c in callbacks),
                enable_progress_bar=any(isinstance(c, ProgressBar) for c in callbacks),
                enable_model_summary=False,
                plugins=[LightningEnvironment()],  # one process, also inside a cluster job
            ).fit(self.agent, self)
        self.store(self.collector.pause())
        self.checkpointer.save()

    def evaluation_due(self) -> bool:
        return self.validator.due() and (self.clock.finished or self.collector.can_pause())

    def done(self) -> bool:
        return self.clock.finished or self.signals.requested() or bool(self.collector.failure)

    def close(self) -> None:
        self.collector.close()
        if self.validator.evaluator.envs is not self.collector.envs:
            self.validator.evaluator.envs.close()

    def store(self, transitions: Iterable[Transition]) -> None:
        for transition in transitions:
            self.sampler.storage.add(transition)

    def __len__(self) -> int:
        return 2**62  # given no length, Lightning would fetch one iteration ahead
