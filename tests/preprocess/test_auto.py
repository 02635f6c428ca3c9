import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Sequence, Tuple

from rlx import networks
from rlx.errors import RlxError
from rlx.networks.encoders import Convolution
from rlx.preprocess import Auto, Chain, Difference, Observer, Stack, Threshold
from tests.toys import pictures

FIRST_ENV = np.array([0])


def see(space, raw, **more):
    chain = Chain({"auto": Auto(size=32, frames=2), **more}, space)
    observer = Observer(chain, 1, np.random.default_rng(0))
    observer.start(FIRST_ENV, [raw])
    return chain, observer.observations(FIRST_ENV)[0]


@pytest.mark.parametrize(
    ("space", "shape", "dtype"),
    [
        (Box(-1, 1, (5,)), (1, 5), np.float32),
        (Box(-1, 1, (5,), np.float64), (1, 5), np.float32),
        (Box(-1, 1, ()), (1, 1), np.float32),
        (pictures(128), (1, 128), np.float32),
        (MultiBinary(3), (1, 3), np.float32),
        (MultiDiscrete([2, 3]), (1, 5), np.float32),
        (pictures(7, 7, 3), (1, 147), np.float32),
        (pictures(3, 7, 7), (1, 147), np.float32),
        (Box(0, 9, (4, 4), np.int64), (1, 16), np.float32),
        (pictures(20, 24), (2, 20, 24), np.uint8),
        (pictures(20, 90, 1), (2, 20, 32, 1), np.uint8),
        (pictures(60, 80, 3), (2, 32, 32, 3), np.uint8),
        (pictures(3, 60, 80), (2, 32, 32, 3), np.uint8),
        (pictures(20, 20, 7), (2, 20, 20, 7), np.uint8),
        (Box(0, 1, (20, 24, 3)), (2, 20, 24, 3), np.uint8),
        (Box(-1, 1, (3, 60, 24), np.float64), (2, 32, 24, 3), np.uint8),
        (Box(0, 255, (60, 80)), (2, 32, 32), np.uint8),
        (Box(0, 1, (20, 40), np.bool_), (2, 20, 32), np.uint8),
        (Box(0, 1, (5,), np.bool_), (1, 5), np.float32),
        (Box(-np.inf, np.inf, (60, 80, 1), np.float64), (2, 32, 32, 1), np.float32),
        (Box(0, 9, (40, 40), np.int64), (2, 40, 40), np.int64),
        (Box(-np.inf, np.inf, (30, 16)), (1, 480), np.float32),
        (Box(0, 10**6, (30, 16), np.int64), (1, 480), np.float32),
        (Box(0, 500, (20, 20, 7)), (1, 2800), np.float32),
    ],
)
def test_any_space_becomes_an_observation_that_the_auto_network_takes(space, shape, dtype):
    space.seed(0)
    chain, observation = see(space, space.sample())
    assert (observation.shape, observation.dtype) == (shape, dtype)
    assert observation in chain.space
    encoder = networks.Auto(chain.space, [Convolution(2, 4, 2)], [6]).eval()
    assert encoder(torch.from_numpy(observation[None])).shape == (1, 6)


@pytest.mark.parametrize(
    ("space", "raw", "vector"),
    [
        (Discrete(3, start=5), 6, [0, 1, 0]),
        (Tuple([Discrete(2), Discrete(3)]), (1, 0), [0, 1, 1, 0, 0]),
        (Dict(a=Discrete(2), b=Box(-9, 9, (2,))), {"b": [3, -4], "a": 0}, [1, 0, 3, -4]),
    ],
)
def test_discrete_parts_become_one_hot(space, raw, vector):
    assert see(space, raw)[1].tolist() == [vector]


def test_a_channels_first_picture_keeps_its_colours():
    raw = np.broadcast_to(np.array([200, 100, 0], np.uint8)[:, None, None], (3, 60, 80))
    assert (see(pictures(3, 60, 80), raw)[1] == [200, 100, 0]).all()


def test_a_users_step_may_have_the_name_of_one_that_auto_chose():
    chain, observation = see(pictures(20, 20), np.zeros((20, 20), np.uint8), stack=Stack(3))
    assert observation.shape == chain.space.shape == (4, 20, 20)


@pytest.mark.parametrize(("low", "high"), [(0, 1), (0, 255), (-1, 1)])
def test_a_float_picture_gives_what_its_uint8_original_does(low, high):
    original = np.random.default_rng(0).integers(256, size=(60, 80, 3), dtype=np.uint8)
    floats = np.float32(low + original / 255 * (high - low))
    seen = see(Box(low, high, floats.shape), floats)[1]
    np.testing.assert_array_equal(seen, see(pictures(60, 80, 3), original)[1])


@pytest.mark.parametrize(("high", "factor"), [(1, 255), (255, 1), (1, np.nan)])
def test_a_float_picture_in_other_units_than_its_bounds_is_refused(high, factor):
    with pytest.raises(RlxError, match=f"promises 0 to {high}"):
        see(Box(0, high, (20, 20)), np.eye(20, dtype=np.float32) * factor)


@pytest.mark.parametrize("space", [Box(0, 1, (60, 80, 3)), Box(-np.inf, np.inf, (30, 16))])
def test_without_bounds_a_float_grid_is_stacked_as_it_is(space):
    chain = Chain({"auto": Auto(size=32, frames=2, use_bounds=False)}, space)
    assert (list(chain.steps), chain.frame_space) == (["auto (stack)"], space)


def test_unused_settings_carry_the_names_in_the_yaml():
    def unused(space, **steps):
        return set(Chain(steps, space).unused_settings())

    assert unused(Box(0, 1, (4,)), mine=Auto(32, 2)) == {"mine.size", "mine.frames"}
    assert unused(Box(0, 9, (40, 40), int), auto=Auto(32, 2)) == {"auto.size"}
    assert unused(pictures(84, 84), auto=Auto(84, 2)) == set()  # it spares the picture
    assert unused(pictures(9, 9), cut=Threshold("otsu")) == {"cut.level"}
    assert unused(pictures(9, 9), cut=Threshold("fixed")) == set()


@pytest.mark.parametrize("space", [MultiBinary(3), Box(0, 1, (3,), np.bool_)])
def test_binary_observations_need_no_frame_step(space):
    observer = Observer(Chain({"change": Difference()}, space), 1, np.random.default_rng(0))
    observer.start(FIRST_ENV, [np.array([1, 0, 1], space.dtype)])
    observer.push(FIRST_ENV, [np.array([0, 1, 1], space.dtype)])
    assert observer.observations(FIRST_ENV).tolist() == [[[-1, 1, 0]]]


def test_a_field_without_a_fixed_size_is_named():
    with pytest.raises(RlxError, match=r"'history'.*FilterObservation"):
        Chain({"auto": Auto(32, 2)}, Dict(a=Discrete(2), history=Sequence(Discrete(2))))
