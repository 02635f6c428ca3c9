"""What an agent asks to have stored, from the env's step to its batch."""

import copy

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from rlx.agents.dqn import DQN
from rlx.errors import RlxError
from tests.toys import Numbered, Static, assemble, collect, pictures


class Informative(Numbered):
    events = ("life_lost", "coins")

    def step(self, action):
        *outcome, _ = super().step(action)
        info = {"place": np.array([self.tag, self.time]), "name": "Ada", "fuel": 7}
        if self.time > 1:
            info["fuel"] = 0.5
        else:
            info["first"] = True
        events = {"life_lost": self.time == 3, "coins": 2 * self.time + action}
        return *outcome, info | {"events": events}


class Curious(DQN):
    info_fields = ("place", "coins")
    sequence_length = 3

    def explore(self, observations, clock):
        return super().explore(observations, clock), {"seen": observations[:, -1]}


CURIOUS = {"agent._target_": f"{__name__}.Curious", "agent.batch_size": 12}


def wanting(*fields, env=lambda: Informative(9, 9)):
    parts = assemble(env)
    parts.agent.info_fields = fields
    return parts


@settings(derandomize=True, deadline=None, max_examples=20, database=None)
@given(envs=st.integers(1, 3), spare=st.integers(0, 9), seed=st.integers(0, 2**16))
def test_extras_belong_to_the_step_that_they_are_sampled_with(envs, spare, seed):
    changes = {"num_envs": envs, "replay.capacity": 12 + spare, "seed": seed}
    parts = assemble(Informative, CURIOUS | changes)
    for _ in range(10):
        batch = collect(parts, 4).sampler.sample(parts.clock)
        states, next_states = batch.states[:, -1].chunk(2)
        assert batch.extras["seen"].equal(states)
        assert batch.extras["place"].tolist() == next_states[:, :2].tolist()
        assert batch.extras["coins"].tolist() == (2 * next_states[:, 1] + batch.actions).tolist()
        latest = {tag: time for tag, time, _ in np.array(parts.envs.observe(np.arange(envs)))}
        for row, (tag, time, _) in enumerate(states.tolist()):
            last = min(latest.get(tag, Informative().length(tag)), 3 if time < 3 else 99)
            places = [[tag, min(time + ahead, last)] for ahead in (1, 2, 3)]
            assert batch.sequences.extras["place"][row].tolist() == places
            assert batch.sequences.next_states[row, :, -1, :2].tolist() == places
            assert batch.sequences.valid[row].tolist() == [time + k < last for k in range(3)]
    assert parts.sampler.storage.written > 2 * parts.sampler.storage.capacity


def test_a_column_of_integers_widens_for_a_later_fraction():
    parts = collect(wanting("fuel"), 1)
    assert parts.sampler.sample(parts.clock).extras["fuel"].dtype == torch.int64
    batch = collect(parts, 1).sampler.gather(2, lambda _: np.arange(2))[1]
    torch.testing.assert_close(batch.extras["fuel"], torch.tensor([7, 0.5]))


@pytest.mark.parametrize("saved_after", [0, 1, 2])
def test_extras_come_back_from_a_state_with_their_types(saved_after):
    original, restored = (wanting("fuel", "place", "coins") for _ in range(2))
    collect(original, saved_after)
    restored.sampler.load_state_dict(copy.deepcopy(original.sampler.state_dict()))
    storages = original.sampler.storage, restored.sampler.storage
    for _ in range(2):
        torch.testing.assert_close(*(storage.columns for storage in storages), rtol=0, atol=0)
        for transition in original.collector.step(original.agent, original.clock):
            for storage in storages:
                storage.add(transition)
    assert storages[1].extras["fuel"][:2].tolist() == [7, 0.5]


@pytest.mark.parametrize(
    ("field", "reason"),
    [
        ("feul", r"info_fields has 'feul'.*Did you mean 'fuel'"),
        ("coin", r"info_fields has 'coin'.*Did you mean 'coins'"),
        ("first", r"info_fields has 'first'.*every step"),
        ("name", r"'name' must be numbers, but holds .*Ada"),
    ],
)
def test_a_field_that_cannot_be_stored_is_refused(field, reason):
    with pytest.raises(RlxError, match=reason):
        collect(wanting(field), 2)


@pytest.mark.parametrize("extras", [{"rewards": [1]}, {"two": [1, 2]}, {"scalar": 1}], ids=list)
def test_an_extra_needs_a_row_for_each_env_and_a_name_of_its_own(extras):
    parts = assemble(Static)
    parts.agent.explore = lambda *_: (np.zeros(1, np.int64), extras)
    with pytest.raises(RlxError, match=f"'{next(iter(extras))}' must have one row for each env"):
        collect(parts, 1)


def test_fields_of_the_env_are_not_mirrored():
    changes = CURIOUS | {"agent.augment.mirror": True}
    with pytest.raises(RlxError, match="how place, coins would look in a mirror"):
        assemble(lambda: Static(pictures(4, 4), mirrored_actions=(1, 0, 2)), changes)
