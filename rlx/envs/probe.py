"""Finds out by a few steps of play whether copies of an env can run side by side."""

import copy
import pickle
from collections.abc import Iterator
from typing import Any

from rlx.common.seeding import global_seed
from rlx.envs.actions import translate
from rlx.envs.gym_copy import GymCopy
from rlx.envs.lazy_picture import drawn

STEPS = 8
ROUNDS = 5
"""An env that is merely not repeatable passes for a shared one about once in 4**ROUNDS, at most."""


def share_a_world(first: GymCopy, second: GymCopy, alone: tuple[Any, Any]) -> bool:
    """Whether `first` always repeats its `trace` alone, and never does while `second` plays.

    An env that ignores its seed repeats no observations, but may still end at the same steps.
    """
    suspect = {0, 1}
    for _ in range(ROUNDS):
        for other in (second, None):
            again = trace(first, other)
            suspect = {part for part in suspect if (again[part] == alone[part]) == (other is None)}
            if not suspect:
                return False
    return True


def trace(env: GymCopy, other: GymCopy | None = None) -> tuple[Any, Any]:
    """What a fixed list of seeds and actions gives: all results, and the episodes' ends alone."""
    playing, disturbing = _play(env, 0), _play(other, STEPS + 1) if other else None
    results, ends = [], []
    for time in range(STEPS + 1):
        with global_seed(time):  # so that copies may draw from the global streams
            reward, over = next(playing)
            results.append(pickle.dumps((drawn(env.observation), reward)))
            ends.append(over)
            if disturbing:
                next(disturbing)
    return results, ends


def _play(env: GymCopy, seed: int) -> Iterator[tuple[float, bool]]:
    """One reset or one step at a time."""
    actions, to_native = translate(copy.deepcopy(env.env.action_space), unit_range=True)
    actions.seed(seed)
    while True:
        env.reset(seed := seed + 1)
        yield 0, (over := False)
        while not over:
            reward, terminated, truncated, _ = env.step(to_native(actions.sample()))
            yield reward, (over := terminated or truncated)
