"""Plays one env or many with an agent's exploring policy, and writes what happens to the replay."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlx.clock import Clock
from rlx.envs.batch import EnvBatch, Indices
from rlx.envs.rewards import Reward
from rlx.envs.spaces import action_kind
from rlx.errors import RlxError
from rlx.preprocess import Chain, Observer
from rlx.replay import Ring
from rlx.seeding import episode_seeds, stream
from rlx.training.journal import Journal

Explore = Callable[[np.ndarray, Clock], np.ndarray]


class Episode(NamedTuple):
    episode: int
    env_steps: int
    length: int
    score: float
    reward: float


class Collector:
    def __init__(self, envs: EnvBatch, chain: Chain, reward: Reward, ring: Ring, seed: int) -> None:
        self.copies = len(ring.heads)
        envs.resize(self.copies)
        self.envs = envs
        self.reward = reward
        self.ring = ring
        self.observer = Observer(chain, self.copies, stream(seed, "preprocessing"))
        self.journal = Journal(envs, self.copies)
        self.finished: list[Episode] = []
        """Episodes that have ended, until the log takes them."""
        self._continuous = action_kind(envs.action_space) == "continuous"
        self._rows = np.arange(self.copies)
        self._rewards = np.zeros(self.copies)
        self._rng = stream(seed, "episodes")
        # An env with lives may end the return at a lost life, while its episode goes on.
        columns = {name: column for column, name in enumerate(envs.events)}
        self._life_lost, self._paused = columns.get("life_lost"), columns.get("paused")

    def start(self) -> None:
        self._begin(self._rows)

    def step(self, explore: Explore, clock: Clock) -> None:
        """Take a step in every env; in fewer, where that would overrun the budget."""
        rows = self._rows[: clock.budget.steps - clock.steps] if clock.budget.steps else self._rows
        actions = explore(self.observer.observations(rows), clock)
        # The replay keeps a draw as it was made, since a policy's gradient needs its density.
        played = actions.clip(-1, 1) if self._continuous else actions
        outcome = self.envs.step(rows, played)
        frames = self.observer.push(rows, self.envs.observe(rows))
        rewards = self.reward(outcome)
        if not np.isfinite(rewards).all():
            raise RlxError("A reward is NaN or infinite. Mend the env that produced it.")
        terminal = outcome.terminated
        if self._life_lost is not None:
            terminal = terminal | (outcome.events[:, self._life_lost] > 0)
        if self._paused is not None and outcome.events[:, self._paused].any():
            # A live game ran on unwatched: no transition and no stack may span the gap.
            self.ring.begin(rows, self.observer.start(rows, self.envs.observe(rows)))
        else:
            self.ring.extend(rows, actions, rewards, terminal, frames)
        self.journal.record(rows, played)
        self._rewards[: len(rows)] += rewards
        clock.steps += len(rows)

        ended = np.flatnonzero(outcome.terminated | outcome.truncated)
        for row in ended:
            clock.episodes += 1
            totals = self.journal.lengths[row], outcome.finite_scores()[row], self._rewards[row]
            self.finished.append(Episode(clock.episodes, clock.steps, *(x.item() for x in totals)))
        if len(ended):
            self._begin(ended)

    def _begin(self, rows: Indices) -> None:
        seeds = episode_seeds(self._rng, "training", len(rows))
        self.envs.reset(rows, seeds)
        self.journal.begin(rows, seeds)
        self.ring.begin(rows, self.observer.start(rows, self.envs.observe(rows)))
        self._rewards[rows] = 0

    def state_dict(self) -> dict[str, Any]:
        return {
            "journal": self.journal.state_dict(),
            "windows": self.observer.windows,
            "rewards": self._rewards,
            "rngs": (self._rng.bit_generator.state, self.observer.rng.bit_generator.state),
        }

    def restore(self, state: dict[str, Any]) -> int:
        """Continue from a saved state. Returns how many open episodes had to start afresh."""
        self.observer.windows[:] = state["windows"]
        self._rewards[:] = state["rewards"]
        self._rng.bit_generator.state, self.observer.rng.bit_generator.state = state["rngs"]
        with self.envs.frozen():
            lost = self.journal.restore(state["journal"])
        if len(lost):
            self._begin(lost)
        return len(lost)
