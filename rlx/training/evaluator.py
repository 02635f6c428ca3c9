"""Scores a policy on a list of episodes that is fixed beforehand."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlx.agents.policy import Policy
from rlx.common.seeding import Purpose, episode_seeds, global_seed, stream
from rlx.envs.batch import EnvBatch
from rlx.preprocess import Chain, Observer
from rlx.report.scores import Evaluation, summarise

type Act = Callable[[np.ndarray], np.ndarray]

MAX_STEPS = 30_000
ENDLESS_STEPS = 1_000
"""The length of a scored episode on a task that has never been seen to end."""


@dataclass
class Evaluator:
    """Has random streams of its own, so that training never notices it.

    Every listed episode is played to its end. Taking the first few to finish among games that run
    side by side would favour short ones.
    """

    envs: EnvBatch
    chain: Chain
    seed: int
    copies: int
    max_steps: int | None
    """Ends an episode that the env never would. None chooses by whether the task ever ends."""
    between_steps: Callable[[], None] = lambda: None
    """May raise, to abandon the evaluation."""

    def evaluate(self, act: Act, purpose: Purpose, episodes: int, ends: bool = True) -> Evaluation:
        """`ends` says whether an episode of this task has been seen to end."""
        if self.max_steps is None and not ends:
            few = self.play(act, purpose, min(episodes, max(2, episodes // 10)), ENDLESS_STEPS)
            if few.cut == len(few.scores):
                return few
        return self.play(act, purpose, episodes, self.max_steps or MAX_STEPS)

    def test(self, policy: Policy, episodes: int) -> tuple[dict[str, Any], np.ndarray]:
        """A summary that has random play's score on the same episodes, and the policy's scores."""
        space = self.envs.action_space
        space.seed(self.seed)

        def at_random(observations: np.ndarray) -> np.ndarray:
            return np.array([space.sample() for _ in observations])

        self.envs.load_state_dict(policy.env_state)
        test = self.evaluate(policy.agent.act, "test", episodes, policy.ends)
        chance = self.play(at_random, "test", len(test.scores), test.max_steps)
        return summarise(test, chance), test.scores

    def play(self, act: Act, purpose: Purpose, episodes: int, max_steps: int) -> Evaluation:
        """The seeds are the same for every policy of a run, so their scores compare in pairs."""
        envs, seeds = self.envs, episode_seeds(stream(self.seed, purpose), purpose, episodes)
        copies = min(self.copies, episodes)
        observer = Observer(self.chain, copies, stream(self.seed, f"{purpose} preprocessing"))
        scores, digests = np.zeros(episodes), np.zeros(episodes, np.int64)
        playing = np.zeros(copies, np.int64)  # the episode that each copy plays
        lengths = np.zeros(copies, np.int64)
        indices = free = np.arange(copies)
        begun = cut = 0
        with envs.frozen(), global_seed(int(seeds[0])):  # for an env that draws from those
            envs.resize(copies)
            while True:
                if len(free):
                    starting, idle = np.split(free, [episodes - begun])
                    indices = np.setdiff1d(indices, idle)
                    if not len(indices):
                        return Evaluation(scores, digests, cut, max_steps)
                    if len(starting):
                        playing[starting] = begun + np.arange(len(starting))
                        lengths[starting] = 0
                        begun += len(starting)
                        envs.reset(starting, seeds[playing[starting]])
                        observer.start(starting, envs.observe(starting))
                self.between_steps()
                seen = observer.observations(indices)
                if purpose == "test":  # only its interval needs to know the copies
                    for episode, observation in zip(playing[indices], seen, strict=True):
                        digests[episode] = zlib.crc32(observation.tobytes(), digests[episode])
                outcome = envs.step(indices, act(seen))
                observer.push(indices, envs.observe(indices))
                scores[playing[indices]] = outcome.finite_scores()
                lengths[indices] += 1
                ended, late = outcome.terminated | outcome.truncated, lengths[indices] >= max_steps
                free = indices[ended | late]
                cut += int(np.count_nonzero(late & ~ended)) if len(free) else 0
