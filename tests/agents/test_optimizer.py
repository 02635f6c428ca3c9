import math

import pytest
import torch

from rlx.agents.optimizer import GradientStep, OptimizerOptions
from tests.toys import clock_at


def descend(name, steps=1, weight_decay=0, clip_norm=None, clip_value=None):
    """Where [1, 1] ends up under a constant gradient of [3, -4], at a learning rate of 0.1."""
    options = OptimizerOptions(name, 1, weight_decay, clip_norm, clip_value)
    weights = torch.nn.Parameter(torch.ones(2))
    optimizer = options.build([weights], lr=99)
    step = GradientStep(lambda slope: (weights @ slope,), optimizer, options, 0.1, None, True)
    for _ in range(steps):
        step(clock_at(), torch.tensor([3.0, -4]))
    return weights.tolist()


RMSPROP = 0.1 / math.sqrt(0.01) + 0.1 / math.sqrt(0.01 + 0.99 * 0.01)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("sgd", [0.4, 1.8]), ("adam", [0.8, 1.2]), ("rmsprop", [1 - RMSPROP, 1 + RMSPROP])],
)
def test_two_steps_by_hand(name, expected):
    assert descend(name, steps=2) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("clips", "expected"),
    [
        ({"clip_value": 3.5}, [0.7, 1.35]),
        ({"clip_norm": 1}, [0.94, 1.08]),
        ({"clip_norm": 6}, [0.7, 1.4]),
        ({"clip_value": 1, "clip_norm": 0.5**0.5}, [0.95, 1.05]),
    ],
)
def test_clipping_by_hand(clips, expected):
    assert descend("sgd", **clips) == pytest.approx(expected)


@pytest.mark.parametrize(("name", "expected"), [("sgd", [0.65, 1.35]), ("adam", [0.85, 1.05])])
def test_weight_decay_shrinks_the_weights_apart_from_the_gradient(name, expected):
    assert descend(name, weight_decay=0.5) == pytest.approx(expected)
