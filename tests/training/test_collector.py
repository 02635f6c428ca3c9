import copy
import itertools
from types import SimpleNamespace

import numpy as np
import pytest

from rlx.errors import RlxError
from tests.toys import Numbered, Static, assemble, collect, pictures, store

STACK = {"stack": {"_target_": "rlx.preprocess.Stack", "frames": 3}}
DIFFERENCE = {"difference": {"_target_": "rlx.preprocess.Difference"}}
NOISE = {"noise": {"_target_": "rlx.preprocess.SaltAndPepper", "amount": 0.3}}


def started(make_env, changes=None, explore=None):
    parts = assemble(make_env, changes)
    parts.agent.explore = explore or parts.agent.explore
    return collect(parts, 0)


def sample(parts, size):
    """A batch in NumPy, and the slot of each sample."""
    sampler = parts.sampler
    slots, batch = sampler.gather(
        size, lambda n: sampler.rng.integers(len(sampler.storage), size=n)
    )
    arrays = {name: getattr(batch, name).numpy() for name in batch._fields[:4]}
    return SimpleNamespace(slots=slots, **arrays)


def test_stored_transitions_tell_the_truth_about_their_own_episode():
    changes = {"num_envs": 3, "preprocess": STACK, "agent.n_step": 3, "replay.capacity": 100}
    parts = collect(started(Numbered, changes), 60)
    batch = sample(parts, 1000)
    open_until = {int(tag): int(time) for tag, time, _ in parts.envs.observe(np.arange(3))}
    kinds = set()
    for state, following, total, discount in zip(
        *np.split(batch.states, 2), batch.returns, batch.discounts, strict=True
    ):
        tag, time, _ = state[-1].astype(int)
        length = Numbered().length(tag)
        later = min(time + 3, open_until.get(tag, length))
        assert time < length
        assert state[:, :2].tolist() == [[tag, max(0, time - back)] for back in (2, 1, 0)]
        assert following[:, :2].tolist() == [[tag, max(0, later - back)] for back in (2, 1, 0)]
        assert total == sum(0.5**k * (time + k + 1) for k in range(later - time))
        assert discount == (0 if later == length and tag % 2 == 0 else 0.5 ** (later - time))
        kinds.add(float(discount))
    assert kinds == {0, 0.5, 0.25, 0.125}


def test_the_stored_action_is_the_one_that_led_to_the_next_frame():
    batch = sample(collect(started(Numbered, {"num_envs": 3}), 20), 200)
    before, after = np.split(batch.states[:, -1, 2], 2)
    assert (after - before).tolist() == batch.actions.tolist()
    assert set(batch.actions) == {0, 1, 2}


@pytest.mark.parametrize("tail", [{}, STACK, DIFFERENCE, DIFFERENCE | STACK], ids=list)
def test_sampling_gives_the_very_observations_that_the_agent_acted_on(tail):
    parts = started(lambda: Static(pictures(4, 4)), {"num_envs": 2, "preprocess": NOISE | tail})
    acted_on = {}

    def explore(observations, clock):
        acted_on.update(zip(parts.sampler.storage.heads.tolist(), observations.copy(), strict=True))
        return np.zeros(2, np.int64)

    parts.agent.explore = explore
    batch = sample(collect(parts, 12), 400)
    assert set(batch.slots) == acted_on.keys()
    expected = np.array([acted_on[slot] for slot in batch.slots])
    np.testing.assert_array_equal(batch.states[:400], expected, strict=True)


def test_episodes_are_reported_with_a_score_that_no_reward_setting_changes():
    changes = {"num_envs": 2, "reward.scale": 10, "reward.clip": 2}
    parts = collect(started(lambda: Numbered(3, 3), changes), 7)
    score, reward = 1 + 2 + 3, 10 * (1 + 2 + 2)
    expected = [(n, steps, 3, score, reward) for n, steps in [(1, 6), (2, 6), (3, 12), (4, 12)]]
    assert parts.collector.finished == expected
    assert (parts.clock.steps, parts.clock.episodes) == (14, 4)


def test_a_lost_life_ends_the_return_but_not_the_episode():
    class Lives(Numbered):
        events = ("life_lost",)

        def step(self, action):
            *outcome, _ = super().step(action)
            return *outcome, {"events": {"life_lost": self.time == 2}}

    parts = collect(started(lambda: Lives(9, 9)), 4)
    batch = sample(parts, 100)
    discounts = dict(zip(batch.states[:100, 0, 1].tolist(), batch.discounts, strict=True))
    assert discounts == {0: 0.5, 1: 0, 2: 0.5, 3: 0.5}
    assert parts.clock.episodes == 0


def test_a_reward_that_is_not_a_number_is_refused():
    class Broken(Numbered):
        def step(self, action):
            return self.frame(), np.nan, False, False, {}

    with pytest.raises(RlxError, match="reward=nan"):
        collect(started(Broken), 1)
    parts = started(Numbered)
    parts.collector.reward = lambda outcome: outcome.scores * np.nan
    with pytest.raises(RlxError, match="reward is NaN"):
        collect(parts, 1)


def test_the_seed_decides_the_episodes():
    first, again, other = (
        collect(started(Numbered, {"seed": seed, "num_envs": 2}), 30).collector.finished
        for seed in (1, 1, 2)
    )
    assert first == again != other


def resumed(original, make_env, changes):
    parts = assemble(make_env, changes)
    parts.clock.load_state_dict(original.clock.state_dict())
    parts.sampler.load_state_dict(copy.deepcopy(original.sampler.state_dict()))
    parts.agent.explore = original.agent.explore
    restarts = list(parts.collector.restore(copy.deepcopy(original.collector.state_dict())))
    store(parts, restarts)
    return parts, sum(len(restart.envs) for restart in restarts)


def by_sight(observations, clock):
    return observations.reshape(len(observations), -1).astype(np.int64).sum(1) % 3


@pytest.mark.parametrize(
    ("make_env", "steps"), [(Numbered, STACK), (lambda: Static(pictures(4, 4)), NOISE | STACK)]
)
def test_a_restored_collector_goes_on_exactly_as_the_original(make_env, steps):
    changes = {"num_envs": 3, "preprocess": steps}
    original = collect(started(make_env, changes, by_sight), 13)
    restored, lost = resumed(original, make_env, changes)
    original.collector.finished.clear()
    for parts in (original, restored):
        collect(parts, 15)
    assert lost == 0
    assert restored.collector.finished == original.collector.finished != []
    np.testing.assert_equal(restored.sampler.state_dict(), original.sampler.state_dict())


def test_an_env_that_does_not_repeat_loses_only_its_open_episodes():
    tags = itertools.count()

    class Unrepeatable(Numbered):
        def reset(self, *, seed=None, options=None):
            return super().reset(seed=next(tags))

    changes = {"num_envs": 2, "preprocess": STACK}
    original = collect(started(lambda: Unrepeatable(4, 4), changes), 6)
    restored, lost = resumed(original, lambda: Unrepeatable(4, 4), changes)
    batch = sample(collect(restored, 4), 500)
    assert lost == 2
    assert [(e.length, e.score, e.reward) for e in restored.collector.finished] == [(4, 10, 10)] * 2
    assert len(set(batch.slots)) == 2 * (6 + 4)
    tags_seen = np.hstack(np.split(batch.states[..., 0], 2))
    assert (tags_seen == tags_seen[:, :1]).all()
