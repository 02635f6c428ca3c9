"""Collecting and learning in turns, under a real Lightning Trainer."""

import numpy as np
import pytest
from lightning.pytorch.callbacks import LambdaCallback

from tests.toys import (
    BATCH_NORM_CNN,
    Numbered,
    Static,
    assemble,
    changed,
    loop_of,
    pictures,
    snapshot,
)


@pytest.fixture
def fit(tmp_path):
    def fit(parts, stopping=lambda: False):
        """Train, and return the clock's (steps, updates) after each round of collecting."""
        rounds, clock, loop = [], parts.clock, loop_of(parts, tmp_path)
        loop.pauses.append(lambda: True)
        loop.signals.requested = stopping
        note = LambdaCallback(
            on_train_batch_end=lambda *_: rounds.append((clock.steps, clock.updates))
        )
        with loop.signals:
            loop.run([note])
        return rounds

    return fit


@pytest.mark.parametrize(
    ("envs", "steps_per_update", "warmup", "steps", "expected"),
    [
        (1, 1, 0, 3, [(1, 1), (2, 2), (3, 3)]),
        (4, 1, 6, 14, [(4, 0), (8, 2), (12, 6), (14, 8)]),
        (2, 5, 0, 21, [(6, 1), (12, 2), (18, 3), (21, 4)]),
        (1, 0.5, 1, 3, [(1, 0), (2, 2), (3, 4)]),
        (8, 1, 100, 3, [(3, 0)]),
    ],
)
def test_the_step_budget_and_the_update_count_are_exact(
    fit, envs, steps_per_update, warmup, steps, expected
):
    changes = {"agent.steps_per_update": steps_per_update, "agent.warmup": warmup}
    parts = assemble(Static, changes | {"num_envs": envs, "steps": steps})
    assert fit(parts) == expected
    assert np.count_nonzero(parts.sampler.storage.onward) == steps
    state = parts.agent.optimizer.state.get(parts.agent.network.head.weight, {"step": 0})
    assert state["step"] == expected[-1][1]


def test_playing_never_runs_ahead_of_learning(fit):
    parts = assemble(Static, {"steps": 8, "num_envs": 2})
    explore, updates_when_acting = parts.agent.explore, []

    def watched(observations, clock):
        updates_when_acting.append(clock.updates)
        return explore(observations, clock)

    parts.agent.explore = watched
    fit(parts)
    assert updates_when_acting == [0, 2, 4, 6]


def test_an_episode_budget_ends_with_its_last_episode(fit):
    parts = assemble(Static, {"steps": None, "episodes": 2, "agent.steps_per_update": 4})
    assert fit(parts) == [(4, 1), (8, 2), (10, 2)]


def test_a_stop_leaves_no_step_unlearned(fit):
    parts = assemble(Static, {"num_envs": 2})
    assert fit(parts, stopping=lambda: parts.clock.steps >= 5)[-1] == (6, 6)
    assert parts.clock.steps == 6


def test_the_trainer_trains_batch_norm_in_the_online_network_alone(fit):
    parts = assemble(lambda: Static(pictures(5, 5)), {"network": BATCH_NORM_CNN, "steps": 6})
    target = snapshot(parts.agent.target)
    fit(parts)
    assert parts.agent.network.encoder.convolutions[1].num_batches_tracked == 6
    assert not changed(parts.agent.target, target)


def test_each_batch_is_drawn_and_weighed_by_the_priorities_that_the_one_before_left(tmp_path):
    changes = {
        "agent.prioritised": True,
        "agent.priorities": {"exponent": 1, "correction": 1},
        "agent.batch_size": 1000,
        "num_envs": 2,
    }
    batches = loop_of(assemble(Numbered, changes), tmp_path).batches()
    first = next(batches)
    assert (first.weights == 1).all()
    favourite = first.states[0, 0, 0]  # the tag of one of the two envs
    first.prioritise(1.0 + 3 * (first.states[:1000, 0, 0] == favourite))
    second = next(batches)
    drawn = second.states[:1000, 0, 0] == favourite
    assert drawn.float().mean() == pytest.approx(0.8, abs=0.05)
    np.testing.assert_allclose(second.weights, np.where(drawn, 0.25, 1), rtol=1e-5)


@pytest.mark.parametrize(("timed_out", "value"), [(False, 1), (True, 1 / (1 - 0.5))])
def test_learned_values_look_past_a_time_limit_but_not_past_an_ending(fit, timed_out, value):
    class OneStep(Static):
        def reset(self, *, seed=None, options=None):
            return np.zeros(4, np.float32), {}

        def step(self, action):
            return np.zeros(4, np.float32), 1, not timed_out, timed_out, {}

    changes = {
        "steps": 100,
        "num_envs": 10,
        "agent.lr": 0.5,
        "agent.loss": "squared",
        "agent.optimizer.name": "sgd",
        "agent.target.every": 1,
    }
    parts = assemble(OneStep, changes)
    fit(parts)
    values = parts.agent.action_values(np.zeros((1, 1, 4), np.float32))
    assert values.max() == pytest.approx(value, abs=0.01)
