"""A taped agent against the same agent run as plain Python."""

import functools
from contextlib import nullcontext

import numpy as np
import pytest
import torch
from gymnasium.spaces import Box
from hypothesis import given, settings
from hypothesis import strategies as st

from rlx.accelerate.kernels import onednn_pays, through_onednn
from rlx.accelerate.tape import PATIENCE, Tape
from rlx.errors import RlxError
from rlx.networks import Encoder
from tests.toys import (
    BATCH_NORM_CNN,
    Static,
    assemble,
    assert_taping_changes_nothing,
    pictures,
    train,
)

NORMED_MLP = {
    "_target_": "rlx.networks.Mlp",
    "hidden": [6],
    "layer_norm": True,
    "standardise": True,
}
OPTIONS = {
    "agent.double": st.booleans(),
    "agent.dueling": st.booleans(),
    "agent.noisy": st.booleans(),
    "agent.prioritised": st.booleans(),
    "agent.quantiles": st.sampled_from([1, 3]),
    "agent.loss": st.sampled_from(["huber", "squared"]),
    "agent.return_scale": st.sampled_from([None, 2]),
    "agent.munchausen.alpha": st.sampled_from([0, 0.5]),
    "agent.munchausen.temperature": st.sampled_from([0, 0.1]),
    "agent.caution.share": st.sampled_from([0, 0.1]),
    "agent.optimizer.name": st.sampled_from(["adam", "rmsprop"]),
    "agent.optimizer.clip_norm": st.sampled_from([None, 0.1]),
    "agent.target.every": st.just(2),
    "precision": st.sampled_from(["fp32", "bf16"]),
    "network": st.sampled_from([NORMED_MLP, BATCH_NORM_CNN]),
}


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.fixed_dictionaries(OPTIONS))
def test_dqn_learns_the_same_bits_on_tape(changes):
    env = functools.partial(Static, pictures(7, 7, 3))
    assert_taping_changes_nothing(env, changes)


@pytest.mark.parametrize(
    ("preset", "continuous"),
    [
        *((preset, False) for preset in ("dqn_classic", "rainbow", "a2c", "ppo")),
        *((preset, True) for preset in ("a2c", "ppo", "td3")),
    ],
)
def test_every_agent_learns_the_same_bits_without_acceleration(preset, continuous):
    env = functools.partial(Static, None, Box(-1, 1, (2,)) if continuous else None)
    changes = {"network": NORMED_MLP, "num_envs": 2, "agent.return_scale": 1}
    assert_taping_changes_nothing(env, changes | {"agent.optimizer.clip_norm": 0.5}, preset)


def test_a_tape_runs_the_python_once_and_other_shapes_as_they_come():
    shapes = []

    def double(x):
        shapes.append(len(x))
        return x[1:] * 2

    tape = Tape(double)
    for size in (3, 3, 2, 3):
        x = torch.rand(size)
        assert tape(x).equal(x[1:] * 2)
    assert shapes == [3, 2]
    for _ in range(3 * PATIENCE):
        x = torch.rand(5)
        assert tape(x).equal(x[1:] * 2)
    assert shapes.count(5) == PATIENCE


def test_a_branch_on_a_value_is_refused_and_not_frozen():
    with pytest.raises(RlxError, match="cannot repeat"):
        Tape(lambda x: x if x.sum() > 0 else -x)(torch.ones(2))


class Counting(Encoder):
    features = 1

    def __init__(self, space):
        super().__init__()
        self.calls = torch.nn.Buffer(torch.zeros(()))
        self.unused = torch.nn.Parameter(torch.ones(1))

    def forward(self, observations):
        self.calls.fill_(self.calls.item() + 1)
        return observations.flatten(1)[:, :1]


def test_a_users_network_runs_as_written():
    parts = assemble(Static, {"network": {"_target_": f"{__name__}.Counting"}})
    weights, _ = train(parts)
    assert weights["network.encoder.calls"] > 6 and weights["network.encoder.unused"] == 1


def test_action_values_outlive_the_next_call():
    agent = assemble(lambda: Static(Box(-1, 1, (4,)))).agent
    first = agent.action_values(np.zeros((1, 1, 4), np.float32))
    kept = first.copy()
    assert (agent.action_values(np.ones((1, 1, 4), np.float32)) != kept).any()
    assert (first == kept).all()


def test_large_products_keep_full_precision():
    left, right = torch.rand(2, 256, 256, generator=torch.Generator().manual_seed(0))
    before = torch.backends.mkldnn.matmul.fp32_precision
    with through_onednn() if onednn_pays(256, 2**16) else nullcontext():
        product = left @ right
    torch.testing.assert_close(product.double(), left.double() @ right.double(), rtol=2e-6, atol=0)
    assert torch.backends.mkldnn.matmul.fp32_precision == before
