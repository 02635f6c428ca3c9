import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete, Sequence

from rlx.errors import RlxError
from rlx.preprocess import (
    Chain,
    ChannelsLast,
    Crop,
    Difference,
    Flatten,
    Grey,
    Median,
    Observer,
    Resize,
    Stack,
    Threshold,
)
from tests.toys import pictures

FIRST_ENV = np.array([0])


def watch(steps, values):
    """What the network sees after each of an episode's one-pixel frames."""
    chain = Chain(steps, pictures(1, 1))
    observer = Observer(chain, 1, np.random.default_rng(0))
    seen = []
    for time, value in enumerate(values):
        (observer.push if time else observer.start)(FIRST_ENV, [np.full((1, 1), value, np.uint8)])
        (observation,) = observer.observations(FIRST_ENV)
        assert observation.dtype == chain.space.dtype
        assert observation in chain.space
        seen.append(observation.ravel().tolist())
    return seen


def test_without_a_tail_the_observation_is_the_latest_frame():
    assert watch({}, [5, 6]) == [[5], [6]]


def test_a_stack_is_oldest_first_and_begins_by_repeating_the_first_frame():
    assert watch({"stack": Stack(3)}, [5, 6, 7, 8]) == [[5, 5, 5], [5, 5, 6], [5, 6, 7], [6, 7, 8]]


def test_differences_keep_their_sign():
    assert watch({"difference": Difference()}, [255, 0, 255, 254]) == [[0], [-255], [255], [-1]]


@pytest.mark.parametrize("order", [1, -1])
def test_stack_and_difference_combine_in_either_order(order):
    steps = dict([("stack", Stack(2)), ("difference", Difference())][::order])
    assert watch(steps, [9, 4, 6, 0]) == [[0, 0], [0, -5], [-5, 2], [2, -6]]


@pytest.mark.filterwarnings("error")
def test_differences_of_vectors_with_the_widest_bounds_fit_without_a_warning():
    widest = np.finfo(np.float32).max
    chain = Chain({"difference": Difference()}, Box(-widest, widest, (1,)))
    (observation,) = chain.tail(np.array([[[2.0], [0.5]]], np.float32))
    assert observation.tolist() == [[-1.5]]
    assert observation in chain.space


def test_each_env_keeps_its_own_frames_and_forgets_them_at_a_reset():
    observer = Observer(Chain({"stack": Stack(2)}, Box(0, 99, (1,))), 3, np.random.default_rng(0))
    observer.start(np.arange(3), [[10], [20], [30]])
    observer.push(np.array([0, 2]), [[11], [31]])
    observer.start(np.array([2]), [[40]])
    assert observer.observations(np.arange(3))[..., 0].tolist() == [[10, 11], [20, 20], [40, 40]]


@pytest.mark.parametrize(
    ("step", "space", "reason"),
    [
        (Grey(), Box(0, 1, (4,)), r"uint8 picture.*float32 \[4\]"),
        (Resize(4, 4), Box(0, 9, (8, 8, 3), int), "uint8 picture"),
        (Threshold(), pictures(8, 8, 3), "Grey step"),
        (Crop(top=0.6, bottom=0.4), pictures(8, 9), "leaves nothing of a 9x8"),
        (Median(4), pictures(8, 8), "size=4 must be odd"),
        (ChannelsLast(), pictures(8, 8), "channels, height, width"),
        (Flatten(), Sequence(Discrete(2)), "no fixed size"),
    ],
)
def test_a_misfit_names_the_step_and_the_reason(step, space, reason):
    with pytest.raises(RlxError, match=f"preprocess.culprit does not fit.*{reason}"):
        Chain({"culprit": step}, space)


def test_a_frame_step_after_the_tail_is_refused_naming_both():
    with pytest.raises(RlxError, match=r"preprocess\.grey.*before preprocess\.stack"):
        Chain({"stack": Stack(2), "grey": Grey()}, pictures(8, 8, 3))


def test_a_chain_that_makes_no_array_points_to_auto():
    with pytest.raises(RlxError, match=r"Discrete.*preprocess=auto"):
        Chain({}, Discrete(4))


@pytest.mark.parametrize(
    ("raw", "reason"), [([1, 2, 3], r"\[3\].*\[2\]"), ([1, np.nan], "NaN"), ([np.inf, 1], "NaN")]
)
def test_an_observation_that_breaks_its_space_is_refused(raw, reason):
    observer = Observer(Chain({}, Box(-9, 9, (2,))), 1, np.random.default_rng(0))
    with pytest.raises(RlxError, match=reason):
        observer.start(FIRST_ENV, [raw])
