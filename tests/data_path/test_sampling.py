"""The replay against a model that keeps whole episodes in lists, with every frame numbered."""

import copy
import itertools
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Discrete
from hypothesis import given, settings
from hypothesis import strategies as st

from rlx.data.replay import Priorities, PrioritisedReplay, Replay, ReplayOptions
from rlx.data.rollouts import RolloutOptions
from rlx.data.sampler import DataSpec
from rlx.data.storage import Storage, Transition
from rlx.errors import RlxError
from rlx.preprocess import Chain, Stack
from tests.toys import clock_at

GAMMA = 0.5


def frames_of(batch):
    return batch.states.chunk(2)[0][:, -1, 0].tolist()


def assert_extras_and_sequences(model, batch, length):
    steps_from, sequences = model.steps_from(), batch.sequences
    expected, valid = [], []
    for frame in frames_of(batch):
        steps = steps_from[frame][:length]
        expected.append(steps + steps[-1:] * (length - len(steps)))
        valid.append([time < len(steps) for time in range(length)])
    actions, rewards, states = (
        np.array([[step[part] for step in steps] for steps in expected]) for part in range(3)
    )
    assert sequences.valid.tolist() == valid
    assert sequences.actions.tolist() == actions.tolist()
    assert sequences.rewards.tolist() == rewards.tolist()
    assert sequences.next_states[..., 0].tolist() == states.tolist()
    arrivals = states[..., -1]
    for extras, numbers in ((sequences.extras, arrivals), (batch.extras, arrivals[:, 0])):
        assert extras["arrival"].tolist() == numbers.tolist()
        assert extras["pair"].tolist() == np.stack([numbers / 2, -numbers], -1).tolist()


@dataclass
class Episode:
    frames: list
    steps: list = field(default_factory=list)  # (action, reward, terminal)


class Model:
    """Feeds a replay, and works out what it should hold. Frames count up as they are written."""

    def __init__(
        self, capacity, streams=1, history=1, n_step=1, priorities=None, seed=0, length=0, rollout=0
    ):
        """`length` is that of sequences. With a `rollout` size, the capacity follows from it."""
        chain = Chain({"stack": Stack(history)}, Box(0, 10**6, (1,), np.float32))
        spec = DataSpec(chain, Discrete(5), streams, torch.device("cpu"), length)
        rng = np.random.default_rng(seed)
        if rollout:
            self.replay = RolloutOptions(rollout, GAMMA, n_step).make_sampler(None, spec, rng)
        else:
            storage = Storage(capacity, chain.frame_space, spec.action_space, streams)
            options = ReplayOptions(1, GAMMA, n_step, 0, 1, bool(priorities), priorities)
            self.replay = (PrioritisedReplay if priorities else Replay)(storage, spec, options, rng)
        self.storage = self.replay.storage
        self.capacity, self.history, self.n_step = self.storage.capacity, history, n_step
        self.count = 0
        self.episodes, self.open = [], {}
        self.begin(list(range(streams)))

    def number(self, rows):
        self.count += len(rows)
        return np.arange(self.count - len(rows), self.count)

    def begin(self, rows):
        numbers = self.number(rows)
        self.storage.add(Transition(np.array(rows), numbers[:, None], {}))
        for row, number in zip(rows, numbers.tolist(), strict=True):
            self.open[row] = Episode([number])
            self.episodes.append(self.open[row])

    def step(self, fates):
        """Each row's fate is "on", "life" (the return ends, the game goes on), "end" or "time"."""
        rows = sorted(fates)
        numbers = self.number(rows)
        actions, rewards = numbers % 5, numbers % 7 - 2.0
        terminal = np.array([fates[row] in ("end", "life") for row in rows])
        columns = {"actions": actions, "rewards": rewards, "terminal": terminal}
        extras = {"arrival": numbers, "pair": np.stack([numbers / 2, -numbers], 1)}
        self.storage.add(Transition(np.array(rows), numbers[:, None], columns | extras))
        for row, number, *step in zip(rows, numbers, actions, rewards, terminal, strict=True):
            self.open[row].frames.append(int(number))
            self.open[row].steps.append(step)
        if over := [row for row in rows if fates[row] in ("end", "time")]:
            self.begin(over)

    def play(self, *fates):
        for fate in fates:
            self.step({0: fate})
        return self

    def window(self, episode, time):
        return tuple(episode.frames[max(0, time - back)] for back in range(self.history))[::-1]

    def expected(self):
        transitions = set()
        for episode in self.episodes:
            for time, (action, _, _) in enumerate(episode.steps):
                if min(self.window(episode, time)) < self.count - self.capacity:
                    continue
                ahead = episode.steps[time : time + self.n_step]
                endings = [index for index, (_, _, terminal) in enumerate(ahead) if terminal]
                ahead = ahead[: endings[0] + 1] if endings else ahead
                total = sum(GAMMA**index * reward for index, (_, reward, _) in enumerate(ahead))
                state, following = (self.window(episode, time + k) for k in (0, len(ahead)))
                discount = 0 if endings else GAMMA ** len(ahead)
                transitions.add((state, action, total, following, discount))
        return transitions

    def steps_from(self):
        """By frame, the rest of its return: (action, reward, the next state) for each step."""
        found = {}
        for episode in self.episodes:
            rest = []
            for time, (action, reward, terminal) in reversed(list(enumerate(episode.steps))):
                rest = [
                    (action, reward, self.window(episode, time + 1)),
                    *([] if terminal else rest),
                ]
                found[episode.frames[time]] = rest
        return found

    def batch(self, size, progress=0):
        self.replay.options = replace(self.replay.options, batch_size=size)
        return self.replay.sample(clock_at(1000 * progress))

    def sample(self, size):
        return self.unpack(self.batch(size))

    def unpack(self, batch):
        size = len(batch.returns)
        windows = [tuple(window) for window in batch.states[..., 0].tolist()]
        columns = batch.actions.tolist(), batch.returns.tolist(), windows[size:]
        return list(zip(windows[:size], *columns, batch.discounts.tolist(), strict=True))

    def shares(self, size=30_000):
        """How often each frame is drawn as the state."""
        counts = Counter(frames_of(self.batch(size)))
        return {frame: count / size for frame, count in counts.items()}


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    streams=st.integers(1, 3),
    history=st.integers(1, 4),
    n_step=st.integers(1, 5),
    spare=st.integers(0, 12),
    prioritised=st.booleans(),
    length=st.integers(1, 6),
    seed=st.integers(0, 2**16),
)
def test_samples_are_exactly_the_models_transitions(
    streams, history, n_step, spare, prioritised, length, seed
):
    rng = np.random.default_rng(seed)
    capacity = 2 * streams * (history + 1) + spare  # from the smallest that a run accepts
    priorities = Priorities(0.5, 0.4) if prioritised else None
    model = Model(capacity, streams, history, n_step, priorities, seed, length)
    everyone = True
    for turn in range(3 * capacity // streams):
        everyone = not everyone or rng.random() < 0.6  # some envs sit out a round
        rows = range(streams) if everyone else rng.permutation(streams)[: rng.integers(streams) + 1]
        fates = rng.choice(["on", "life", "end", "time"], len(rows), p=[0.75, 0.05, 0.1, 0.1])
        model.step(dict(zip(rows, fates, strict=True)))
        if (turn % 7 == 0 or rng.random() < 0.1) and (expected := model.expected()):
            assert set(model.sample(16 * len(expected))) == expected
            assert_extras_and_sequences(model, model.batch(2 * len(expected)), length)


def test_a_time_limit_bootstraps_from_its_last_frame_with_the_short_returns_own_discount():
    model = Model(20, n_step=3).play("on", "time", "end")
    # Frames 0 1 2 | 3 4, and arriving at a frame pays its number less 2.
    assert set(model.sample(100)) == {
        ((0,), 1, -1 + 0.5 * 0, (2,), 0.25),
        ((1,), 2, 0, (2,), 0.5),
        ((3,), 4, 2, (4,), 0),
    }


@pytest.mark.parametrize("priorities", [None, Priorities(1, 1)])
def test_a_replay_with_no_transition_says_so(priorities, monkeypatch):
    monkeypatch.setattr("rlx.data.sampler.PATIENCE", 5)
    with pytest.raises(RlxError, match="no whole transition"):
        Model(8, priorities=priorities).sample(2)


@pytest.mark.parametrize("priorities", [None, Priorities(1, 1)])
def test_whole_transitions_start_out_equally_likely(priorities):
    model = Model(9, history=2, priorities=priorities).play(*["on"] * 7, "end", "on", "time", "on")
    # Frames 5 to 13 are left. 5 has lost its past; 8 and 11 end episodes; 13 has no successor.
    assert model.shares() == pytest.approx(dict.fromkeys([6, 7, 9, 10, 12], 0.2), abs=0.01)


@pytest.fixture
def ranked():
    """Frames 0, 1 and 2, with priorities 1, 2 and 5."""
    model = Model(5, priorities=Priorities(exponent=0.5, correction=0.4)).play("on", "on", "on")
    model.sample(1)
    model.replay.prioritise(np.arange(3), torch.tensor([1.0, 4, 25]))
    return model


def test_draws_follow_the_error_to_the_power_of_the_exponent(ranked):
    assert ranked.shares() == pytest.approx({0: 1 / 8, 1: 2 / 8, 2: 5 / 8}, abs=0.01)


def test_new_transitions_get_the_highest_priority_and_overwritten_ones_lose_theirs(ranked):
    ranked.play("on", "on")
    assert ranked.shares() == pytest.approx({1: 2 / 17, 2: 5 / 17, 3: 5 / 17, 4: 5 / 17}, abs=0.01)


def test_transitions_without_error_can_still_be_drawn(ranked):
    ranked.replay.prioritise(np.arange(3), torch.zeros(3))
    assert ranked.shares().keys() == {0, 1, 2}


@pytest.mark.parametrize(("progress", "beta"), [(0, 0.4), (0.5, 0.7), (1, 1)])
def test_importance_weights_are_the_papers(ranked, progress, beta):
    weights = (3 * np.array([1, 2, 5]) / 8) ** -beta
    batch = ranked.batch(200, progress)
    actual = dict(zip(frames_of(batch), batch.weights.tolist(), strict=True))
    assert actual == pytest.approx(dict(enumerate(weights / weights.max())), rel=1e-5)


@pytest.mark.parametrize("steps", [4, 30])
@pytest.mark.parametrize("priorities", [None, Priorities(1, 0.5)])
def test_a_restored_replay_goes_on_as_the_original(priorities, steps):
    original = Model(17, 2, history=2, n_step=2, priorities=priorities)
    for turn in range(steps):
        original.step({0: "on", 1: "time" if turn % 3 == 2 else "on"})
        batch = original.batch(2)
        if priorities:
            batch.prioritise(torch.tensor([turn + 2.0, 0.5]))
    original.step({1: "on"})
    restored = Model(17, 2, history=2, n_step=2, priorities=priorities, seed=1)
    restored.replay.load_state_dict(copy.deepcopy(original.replay.state_dict()))
    restored.count = original.count
    for model in (original, restored):
        model.step({0: "end", 1: "on"})
    batches = [model.batch(200) for model in (original, restored)]
    assert restored.unpack(batches[1]) == original.unpack(batches[0])
    assert batches[0].extras.keys() == {"arrival", "pair"}
    torch.testing.assert_close(*(batch.extras for batch in batches), rtol=0, atol=0)


def test_a_state_whose_links_leave_the_ring_is_refused():
    state = copy.deepcopy(Model(8).play("on").replay.state_dict())
    state["ring"]["onward"][0] = 8
    with pytest.raises(ValueError, match="links"):
        Model(8).replay.load_state_dict(state)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    streams=st.integers(1, 3),
    history=st.integers(1, 4),
    rounds=st.integers(1, 5),
    endings=st.sampled_from([0.05, 0.5]),
    seed=st.integers(0, 2**16),
)
def test_rollouts_give_each_transition_once_with_its_return_so_far(
    streams, history, rounds, endings, seed
):
    rng, size = np.random.default_rng(seed), streams * (rounds - 1) + 1
    model = Model(None, streams, history, n_step=size, length=3, rollout=size)
    seen = set()
    for _ in range(12):
        for _ in range(rounds):
            assert not model.replay.updates_due(clock_at())
            chances = [1 - 2 * endings, *[2 * endings / 3] * 3]
            fates = rng.choice(["on", "life", "end", "time"], streams, p=chances)
            model.step(dict(enumerate(fates)))
        expected = [one for one in model.expected() if one[0] not in seen]
        (batch,) = model.replay.batches(clock_at())
        assert len(batch.returns) == len(expected) == streams * rounds
        assert sorted(model.unpack(batch)) == sorted(expected)
        seen |= {one[0] for one in expected}
        assert_extras_and_sequences(model, batch, 3)
        following = dict(pair for e in model.episodes for pair in itertools.pairwise(e.frames))
        rows = {frame: row for row, frame in enumerate(frames_of(batch))}
        successors = [rows.get(following[frame], -1) for frame in rows]
        assert batch.successors.tolist() == successors
        assert all(later == -1 or later > row for row, later in enumerate(successors))


def test_a_learner_that_fell_behind_gets_the_latest_rollout():
    model = Model(None, rollout=2).play(*["on"] * 50)
    assert frames_of(model.replay.sample(clock_at())) == list(range(44, 50))
