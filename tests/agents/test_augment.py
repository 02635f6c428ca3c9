import itertools

import numpy as np
import pytest
import torch

from rlx.agents.agent import Batch, Iteration
from rlx.data.sampler import Sequences
from rlx.errors import RlxError
from tests.toys import Static, assemble, clock_at, pictures

MIRROR = {"agent.augment.mirror": True}


def make_agent(changes, shape=(5, 6), swap=(1, 0, 2)):
    return assemble(lambda: Static(pictures(*shape), mirrored_actions=swap), changes).agent


def batch_of(states, actions):
    ones = torch.ones(len(actions))
    return Batch(torch.tensor(states), torch.tensor(actions), ones, ones, {})


def shifts(state, reach):
    padded = np.pad(state, [(0, 0), (reach,) * 2, (reach,) * 2, (0, 0)][: state.ndim], mode="edge")
    offsets = itertools.product(range(2 * reach + 1), repeat=2)
    return {padded[:, down : down + 5, across : across + 6].tobytes() for down, across in offsets}


def random_states(count, shape, time=2):
    return np.random.default_rng(0).integers(256, size=(count, time, *shape), dtype=np.uint8)


@pytest.mark.parametrize("shape", [(5, 6), (5, 6, 3)])
def test_mirroring_flips_both_states_of_half_the_batch_and_swaps_their_actions(shape):
    states = random_states(14, shape)
    batch = make_agent(MIRROR, shape).augment(batch_of(states, [0, 1, 2, 0, 1, 2, 0]))
    flipped = {0, 1, 2, 7, 8, 9}
    expected = [state[:, :, ::-1] if i in flipped else state for i, state in enumerate(states)]
    np.testing.assert_array_equal(batch.states, expected)
    assert batch.actions.tolist() == [1, 0, 2, 0, 1, 2, 0]


@pytest.mark.parametrize("shape", [(5, 6), (5, 6, 3)])
def test_a_shift_moves_all_frames_of_a_state_alike_by_any_offset_within_reach(shape):
    (state,) = random_states(1, shape)
    agent = make_agent({"agent.augment.shift": 2}, shape)
    batch = agent.augment(batch_of(np.stack([state] * 400), [0] * 200))
    assert batch.states.shape == (400, 2, *shape)
    assert {shifted.tobytes() for shifted in batch.states.numpy()} == shifts(state, 2)


def with_sequences(batch, next_states, actions):
    ones = torch.ones(actions.shape)
    sequences = Sequences(torch.tensor(actions), ones, torch.tensor(next_states), ones.bool(), {})
    return batch._replace(sequences=sequences)


@pytest.mark.parametrize("shape", [(5, 6), (5, 6, 3)])
def test_a_mirrored_samples_whole_sequence_is_mirrored(shape):
    later = random_states(15, shape).reshape(5, 3, 2, *shape)
    batch = batch_of(random_states(10, shape), [0] * 5)
    batch = make_agent(MIRROR, shape).augment(
        with_sequences(batch, later, np.tile([0, 2, 1], (5, 1)))
    )
    assert batch.actions.tolist() == [1, 1, 0, 0, 0]
    assert batch.sequences.actions.tolist() == [[1, 2, 0]] * 2 + [[0, 2, 1]] * 3
    np.testing.assert_array_equal(batch.sequences.next_states[:2], later[:2, :, :, :, ::-1])
    np.testing.assert_array_equal(batch.sequences.next_states[2:], later[2:])


@pytest.mark.parametrize("shape", [(5, 6), (5, 6, 3)])
def test_each_state_of_a_sequence_is_shifted_and_keeps_its_place(shape):
    states = random_states(3, shape)
    batch = batch_of(states[:1].repeat(400, axis=0), [0] * 200)
    batch = with_sequences(batch, np.stack([states] * 200), np.zeros((200, 3), np.int64))
    later = make_agent({"agent.augment.shift": 1}, shape).augment(batch).sequences.next_states
    for step, state in enumerate(states):
        assert {shifted.tobytes() for shifted in later[:, step].numpy()} == shifts(state, 1)


def test_nothing_is_mirrored_unless_asked_for():
    states = random_states(4, (5, 6))
    batch = make_agent({}).augment(batch_of(states, [0, 1]))
    np.testing.assert_array_equal(batch.states, states)
    assert batch.actions.tolist() == [0, 1]


def test_updates_learn_from_the_mirrored_batch():
    agent = make_agent(MIRROR)
    before = agent.network.head.bias.clone()
    agent.training_step(Iteration(clock_at(), [batch_of(random_states(4, (5, 6), time=1), [0, 2])]))
    assert (agent.network.head.bias != before).tolist() == [False, True, True]


def test_mirroring_is_refused_where_the_env_does_not_declare_it():
    with pytest.raises(RlxError, match=r"does not declare.*agent\.augment\.mirror=false"):
        make_agent(MIRROR, swap=None)


@pytest.mark.parametrize("swap", [(1, 0), (1, 0, -1), (1, 0, 3), (1, 2, 0)])
def test_mirrored_actions_must_be_swaps_of_the_envs_actions(swap):
    with pytest.raises(RlxError, match=r"mirrored_actions=.*0 to 2"):
        make_agent(MIRROR, swap=swap)


@pytest.mark.parametrize(
    "step",
    [{"_target_": "rlx.preprocess.Crop", "left": 0.2}, {"_target_": "rlx.preprocess.Flatten"}],
)
def test_mirroring_is_refused_after_a_lopsided_step(step):
    with pytest.raises(RlxError, match=r"preprocess\.lopsided treats left and right differently"):
        make_agent(MIRROR | {"preprocess": {"lopsided": step}})


def test_mirroring_is_allowed_after_an_even_crop():
    crop = {"_target_": "rlx.preprocess.Crop", "top": 0.4, "left": 0.2, "right": 0.2}
    agent = make_agent(MIRROR | {"preprocess": {"crop": crop}}, shape=(5, 10))
    assert agent.augment(batch_of(random_states(4, (3, 6)), [0, 0])).actions.tolist() == [1, 0]


@pytest.mark.parametrize("changes", [MIRROR, {"agent.augment.shift": 1}])
def test_vectors_are_not_augmented(changes):
    with pytest.raises(RlxError, match=r"agent\.augment needs pictures"):
        make_agent(changes, shape=(6,))
