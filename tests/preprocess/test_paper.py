"""`preprocess=paper` against the filter as the paper describes it."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from rlx.config.build_env import make_chain
from rlx.preprocess import Observer
from tests.toys import composed, pictures

FIRST_ENV = np.array([0])


def paper_chain(width, height):
    envs = SimpleNamespace(observation_space=pictures(height, width, 3))
    return make_chain(composed("experiment=neon_paper", changes={"preprocess.shrink": None}), envs)


def scene(width, height, rng):
    """Dim, with bright patches, so that the threshold's level depends on what the crop keeps."""
    patches = (255 * rng.random((27, 48, 3)) ** 4).astype(np.uint8)
    return cv2.resize(patches, (width, height), interpolation=cv2.INTER_LINEAR)


def naive_filter(frame):
    grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
    height, width = grey.shape
    road = grey[height * 5384 // 10_000 : height * 4 // 5, width // 5 : width * 4 // 5]
    _, binary = cv2.threshold(road, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_TRIANGLE)
    return cv2.resize(binary, (160, 90), interpolation=cv2.INTER_AREA).astype(int)


@pytest.mark.parametrize(
    ("width", "height"), [(1920, 1080), (1366, 768), (640, 360), (333, 251), (160, 90)]
)
def test_the_chain_is_the_papers_filter_pixel_for_pixel(width, height):
    rng = np.random.default_rng(width)
    first, second = scene(width, height, rng), scene(width, height, rng)
    observer = Observer(paper_chain(width, height), 1, rng)
    np.testing.assert_array_equal(observer.start(FIRST_ENV, [first])[0], naive_filter(first))
    assert not observer.observations(FIRST_ENV).any()
    observer.push(FIRST_ENV, [second])
    expected = naive_filter(second) - naive_filter(first)
    assert (expected.min(), expected.max()) == (-255, 255)
    np.testing.assert_array_equal(observer.observations(FIRST_ENV), expected[None, None])


def test_the_crop_is_1152_by_283_at_1080p():
    crop = paper_chain(160, 90).frame_steps["crop"]
    assert crop.fit(pictures(1080, 1920)).shape == (283, 1152)


def test_the_preset_gives_the_network_one_signed_71_by_40_picture():
    envs = SimpleNamespace(observation_space=pictures(90, 160, 3))
    chain = make_chain(composed("experiment=neon_paper"), envs)
    assert (chain.space.shape, chain.space.low.min()) == ((1, 40, 71), -255)
    assert chain.frame_space == pictures(40, 71)
