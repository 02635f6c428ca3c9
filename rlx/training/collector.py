"""Plays the training envs with an agent's exploring policy."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import flatten

from rlx.agents.agent import Agent
from rlx.common.clock import Clock
from rlx.common.seeding import episode_seeds, stream
from rlx.data.sampler import Sampler
from rlx.data.storage import BUILT_IN, Transition
from rlx.envs.batch import EnvBatch, Indices, Outcome
from rlx.envs.rewards import Reward
from rlx.envs.spaces import action_kind
from rlx.errors import RlxError, suggest
from rlx.preprocess import Chain, Observer
from rlx.training.evaluator import MAX_STEPS


class Episode(NamedTuple):
    episode: int
    env_steps: int
    length: int
    score: float
    reward: float


class Collector:
    """Its methods yield transitions. Store each before taking the next: an env may reuse arrays."""

    most_updates: int | None = None
    """The most updates between two calls of `collect`. Simulated envs wait for any number."""
    shares_env = False
    """Whether there is one copy of the env, which evaluation borrows between two episodes."""
    failure: Exception | None = None
    """An error that ended collecting but left the run whole, so it is saved first."""

    def __init__(
        self, envs: EnvBatch, chain: Chain, reward: Reward, num_envs: int, seed: int
    ) -> None:
        self.envs = envs
        self.reward = reward
        self.observer = Observer(chain, num_envs, stream(seed, "preprocessing"))
        self.action_log = ActionLog(envs, num_envs)
        self.finished: list[Episode] = []
        """Episodes that have ended, until the logger takes them."""
        self._continuous = action_kind(envs.action_space) == "continuous"
        self._all = np.arange(num_envs)
        self._returns = np.zeros(num_envs)
        self._rng = stream(seed, "episodes")
        self._events = {name: column for column, name in enumerate(envs.events)}

    def start(self) -> Iterator[Transition]:
        self.envs.resize(len(self._all))
        yield self._begin(self._all)

    def collect(self, agent: Agent, clock: Clock, sampler: Sampler) -> Iterator[Transition]:
        """Play until the sampler's next update."""
        until = sampler.next_update(clock)
        while clock.steps < until and not clock.finished:
            yield from self.step(agent, clock)
            if self.shares_env and self.can_pause():
                return

    def can_pause(self) -> bool:
        """Whether an evaluation would cut no episode short, or else one that may never end."""
        return not self.shares_env or self.action_log.lengths[0] % MAX_STEPS == 0

    def step(self, agent: Agent, clock: Clock) -> Iterator[Transition]:
        """Take a step in every env; in fewer, where that would overrun the budget."""
        indices = self._all[: clock.budget.steps - clock.steps] if clock.budget.steps else self._all
        chosen = agent.explore(self.observer.observations(indices), clock)
        actions, extras = chosen if isinstance(chosen, tuple) else (chosen, {})
        # A draw is stored as it was made, since a policy's gradient needs its density.
        played = actions.clip(-1, 1) if self._continuous else actions
        outcome = self.envs.step(indices, played)
        frames = self.observer.push(indices, self.envs.observe(indices))
        rewards, terminal = self.reward(outcome), outcome.terminated
        if not np.isfinite(rewards).all():
            raise RlxError("A reward is NaN or infinite. Mend the env that produced it.")
        if "life_lost" in self._events:  # ends the return, while the episode goes on
            terminal = terminal | (outcome.events[:, self._events["life_lost"]] > 0)
        columns = {"actions": actions, "rewards": rewards, "terminal": terminal}
        if extras or agent.info_fields:
            columns |= self._extras(extras, agent.info_fields, outcome)
        if "paused" in self._events and outcome.events[:, self._events["paused"]].any():
            # A live game ran on unwatched: no transition and no stack may span the gap.
            frames, columns = self.observer.start(indices, self.envs.observe(indices)), {}
        yield Transition(indices, frames, columns)
        self.action_log.record(indices, played)
        self._returns[: len(indices)] += rewards
        clock.steps += len(indices)

        ended = np.flatnonzero(outcome.terminated | outcome.truncated)
        for i in ended:
            clock.episodes += 1
            totals = self.action_log.lengths[i], outcome.finite_scores()[i], self._returns[i]
            self.finished.append(Episode(clock.episodes, clock.steps, *(x.item() for x in totals)))
        if len(ended):
            yield self._begin(ended)

    def _extras(
        self, own: dict[str, Any], fields: Sequence[str], outcome: Outcome
    ) -> dict[str, np.ndarray]:
        extras = {name: np.asarray(values) for name, values in own.items()}
        for name in fields:
            if outcome.infos and all(name in info for info in outcome.infos):
                extras[name] = np.array([info[name] for info in outcome.infos])
            elif name in self._events:
                extras[name] = outcome.events[:, self._events[name]]
            else:
                known = {*self._events, *(key for info in outcome.infos for key in info)} - {name}
                raise RlxError(
                    f"The agent's info_fields has '{name}', which the env must then put in the "
                    f"info of every step. {suggest(name, known)}"
                )
        for name, values in extras.items():
            if name in BUILT_IN or values.shape[:1] != outcome.scores.shape:
                raise RlxError(
                    f"The extra '{name}' must have one row for each env, and a name other than "
                    f"{', '.join(BUILT_IN)}."
                )
        return extras

    def _begin(self, indices: Indices) -> Transition:
        seeds = episode_seeds(self._rng, "training", len(indices))
        self.envs.reset(indices, seeds)
        self.action_log.begin(indices, seeds)
        self._returns[indices] = 0
        return Transition(indices, self.observer.start(indices, self.envs.observe(indices)), {})

    def pause(self) -> Iterator[Transition]:
        """Stop playing for now, and yield what was still on its way."""
        yield from ()

    def metrics(self) -> dict[str, float]:
        return {}

    def state_dict(self) -> dict[str, Any]:
        return {
            "action_log": self.action_log.state_dict(),
            "windows": self.observer.windows,
            "returns": self._returns,
            "rngs": (self._rng.bit_generator.state, self.observer.rng.bit_generator.state),
        }

    def restore(self, state: dict[str, Any]) -> Iterator[Transition]:
        """Continue from a saved state. Yields new starts for the open episodes that are lost."""
        self.envs.resize(len(self._all))
        self.observer.windows[:] = state["windows"]
        self._returns[:] = state["returns"]
        self._rng.bit_generator.state, self.observer.rng.bit_generator.state = state["rngs"]
        with self.envs.frozen():
            lost = self.action_log.restore(state["action_log"])
        if len(lost):
            yield self._begin(lost)

    def close(self) -> None:
        self.envs.close()


class ActionLog:
    """Saves open episodes as their seeds and actions, and restores them by playing those again.

    No env needs code to save its state, and a checkpoint holds no pickled env.
    """

    def __init__(self, envs: EnvBatch, num_envs: int) -> None:
        self.envs = envs
        self.seeds = np.zeros(num_envs, np.int64)
        self.lengths = np.zeros(num_envs, np.int64)
        space = envs.action_space
        self.actions = np.zeros((num_envs, 64, *(space.shape or ())), space.dtype)

    def begin(self, indices: Indices, seeds: np.ndarray) -> None:
        self.seeds[indices] = seeds
        self.lengths[indices] = 0

    def record(self, indices: Indices, actions: np.ndarray) -> None:
        lengths = self.lengths[indices]
        if lengths.max() == self.actions.shape[1]:
            self.actions = np.concatenate([self.actions, np.zeros_like(self.actions)], axis=1)
        self.actions[indices, lengths] = actions
        self.lengths[indices] = lengths + 1

    def state_dict(self) -> dict[str, Any]:
        state = {"seeds": self.seeds, "lengths": self.lengths, "actions": self.actions}
        return state | {"fingerprints": self._fingerprints()}

    def restore(self, state: dict[str, Any]) -> Indices:
        """Replay the open episodes, and return the envs that did not end up where they were."""
        self.seeds[:], self.lengths[:] = state["seeds"], state["lengths"]
        self.actions = state["actions"].copy()
        self.envs.reset(np.arange(len(self.seeds)), self.seeds)
        strayed = np.zeros(len(self.seeds), bool)
        for time in range(self.lengths.max()):
            indices = np.flatnonzero((time < self.lengths) & ~strayed)
            if len(indices):
                outcome = self.envs.step(indices, self.actions[indices, time])
                strayed[indices] = outcome.terminated | outcome.truncated
        return np.flatnonzero(strayed | (self._fingerprints() != state["fingerprints"]))

    def _fingerprints(self) -> np.ndarray:
        space = self.envs.observation_space
        raw = self.envs.observe(np.arange(len(self.seeds)))
        return np.array([zlib.crc32(np.asarray(flatten(space, one)).tobytes()) for one in raw])
