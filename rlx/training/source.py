"""Where a run's experience comes from: a simulated env here, or a live one in `live/`."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol

from rlx.agents.agent import Turn
from rlx.clock import Clock
from rlx.config import world
from rlx.config.parts import Parts
from rlx.config.settings import Settings
from rlx.envs.batch import EnvBatch
from rlx.report.scores import Evaluation
from rlx.seeding import Purpose
from rlx.training.collector import Collector, Episode
from rlx.training.evaluation import Act
from rlx.training.experience import Experience
from rlx.training.signals import StopSignals


class Scorer(Protocol):
    def evaluate(self, act: Act, purpose: Purpose, episodes: int, ends: bool) -> Evaluation: ...

    def random_play(self, like: Evaluation) -> Evaluation: ...


class Source(Protocol):
    finished: list[Episode]
    """Episodes that have ended, until the log takes them."""
    failure: Exception | None
    """An error that ended the turns early but left the run whole, so it is saved first."""

    @property
    def envs(self) -> EnvBatch: ...

    def evaluating(self, env_state: dict[str, Any] | None = None) -> AbstractContextManager[Scorer]:
        """With the envs' running statistics as given, or else as they are in training."""

    @property
    def turns(self) -> Iterable[Turn]:
        """The Trainer's data loader."""

    def start(self) -> None:
        """Begin a new run's first episodes."""

    def restore(self, state: dict[str, Any]) -> int:
        """Continue from a saved state. Returns how many open episodes had to start afresh."""

    def state_dict(self) -> dict[str, Any]: ...

    def metrics(self) -> dict[str, float]: ...

    def close(self) -> None: ...


class Simulation:
    """Envs that wait for their player. Evaluation gets copies of its own."""

    failure: Exception | None = None

    def __init__(
        self, settings: Settings, parts: Parts, clock: Clock, signals: StopSignals
    ) -> None:
        envs, chain, reward, agent, replay = parts
        self.collector = Collector(envs, chain, reward, replay.ring, settings.seed)
        self.finished = self.collector.finished
        self.turns = Experience(self.collector, replay, chain, agent, clock, signals.requested)
        self.envs = envs
        scoring = envs if envs.single_copy() else world.make_envs(settings)
        self.judge = world.make_judge(settings, scoring, chain)
        self.judge.between_steps = signals.raise_if_requested

    @contextmanager
    def evaluating(self, env_state: dict[str, Any] | None = None) -> Iterator[Scorer]:
        self.judge.envs.load_state_dict(env_state or self.envs.state_dict())
        try:
            yield self.judge
        finally:
            if self.judge.envs is self.envs:  # its open episode is gone
                self.collector.start()

    def start(self) -> None:
        self.collector.start()

    def restore(self, state: dict[str, Any]) -> int:
        return self.collector.restore(state)

    def state_dict(self) -> dict[str, Any]:
        return self.collector.state_dict()

    def metrics(self) -> dict[str, float]:
        return {}

    def close(self) -> None:
        self.collector.envs.close()
        if self.judge.envs is not self.envs:
            self.judge.envs.close()
