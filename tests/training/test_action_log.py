import copy

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete

from rlx.envs.gym_batch import GymBatch
from rlx.training.collector import ActionLog
from tests.toys import Numbered, Static

ROWS = np.arange(3)


def log_of(make_env):
    envs = GymBatch(make_env)
    envs.resize(3)
    return ActionLog(envs, 3)


def played(make_env, lengths):
    log, rng = log_of(make_env), np.random.default_rng(0)
    log.envs.reset(ROWS, ROWS + 10)
    log.begin(ROWS, ROWS + 10)
    for time in range(max(lengths)):
        rows = ROWS[time < np.array(lengths)]
        actions = rng.integers(3, size=len(rows))
        log.envs.step(rows, actions)
        log.record(rows, actions)
    return log


def test_open_episodes_of_any_length_come_back_with_their_scores():
    original = played(lambda: Numbered(500, 500), [0, 200, 64])
    restored = log_of(lambda: Numbered(500, 500))
    assert restored.restore(copy.deepcopy(original.state_dict())).tolist() == []
    np.testing.assert_array_equal(restored.envs.observe(ROWS), original.envs.observe(ROWS))
    assert restored.envs.step(ROWS, ROWS).scores.tolist() == [1, 201 * 202 / 2, 65 * 66 / 2]


def test_structured_observations_are_recognised_again():
    def make_env():
        return Static(Dict(cell=Discrete(9), speed=Box(-1, 1, (2,))))

    assert log_of(make_env).restore(played(make_env, [1, 2, 3]).state_dict()).tolist() == []


def test_only_the_rows_that_end_up_elsewhere_are_lost():
    class Drifting(Numbered):
        def step(self, action):
            return super().step(action + (self.time == 3))

    state = played(lambda: Numbered(9, 9), [3, 5, 1]).state_dict()
    assert log_of(lambda: Drifting(9, 9)).restore(state).tolist() == [1]


def test_an_episode_that_ends_during_the_replay_is_lost_and_stepped_no_further():
    state = played(lambda: Numbered(9, 9), [2, 3, 8]).state_dict()
    restored = log_of(lambda: Numbered(3, 3))
    assert restored.restore(state).tolist() == [1, 2]
    assert [frame[1] for frame in restored.envs.observe(ROWS)] == [2, 3, 3]
