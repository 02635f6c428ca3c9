import gymnasium as gym
import numpy as np
import pytest

from rlx.envs.batch import FIRST_ENV
from rlx.envs.gym_batch import GymBatch
from rlx.envs.lazy_picture import LazyPicture
from rlx.envs.neon import NeonEnv
from rlx.preprocess import Chain, Crop, Grey


def first_picture(make_env):
    envs = GymBatch(make_env)
    envs.reset(FIRST_ENV, np.array([3]))
    (picture,) = envs.observe(FIRST_ENV)
    envs.step(FIRST_ENV, np.array([0]))  # the picture must still show its own moment
    return picture


@pytest.mark.parametrize("steps", [[], [Grey()], [Crop(0.5, 0.2, 0.1, 0.3), Grey()]])
def test_a_chain_makes_the_same_of_a_lazy_picture(steps):
    lazy, (plain, _) = first_picture(NeonEnv), NeonEnv().reset(seed=3)
    assert isinstance(lazy, LazyPicture) and isinstance(plain, np.ndarray)
    chain = Chain(dict(enumerate(steps)), NeonEnv().observation_space)
    assert np.array_equal(chain.frames([lazy], None), chain.frames([plain], None))


class Derived(NeonEnv):
    pass


@pytest.mark.parametrize("make_env", [Derived, lambda: gym.Wrapper(NeonEnv())])
def test_a_users_subclass_or_wrapper_gets_arrays(make_env):
    assert isinstance(first_picture(make_env), np.ndarray)
