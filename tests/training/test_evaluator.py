from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
import torch

from rlx.common.seeding import episode_seeds, stream
from rlx.envs.gym_batch import GymBatch
from rlx.preprocess import Chain, SaltAndPepper, Stack
from rlx.training import evaluator as evaluator_module
from rlx.training.evaluator import Evaluator
from tests.toys import (
    BATCH_NORM_CNN,
    Numbered,
    Static,
    assemble,
    changed,
    collect,
    pictures,
    snapshot,
)


def evaluator_of(make_env, copies=4, seed=0, max_steps=1000, **steps):
    envs = GymBatch(make_env)
    return Evaluator(envs, Chain(steps, envs.observation_space), seed, copies, max_steps)


def scores(evaluator, act, purpose, episodes):
    return evaluator.evaluate(act, purpose, episodes).scores


def random_scores(evaluator, episodes):
    """Those that `test` sets against a policy's own."""
    policy = SimpleNamespace(agent=SimpleNamespace(act=stay), ends=True)
    policy.env_state = evaluator.envs.state_dict()
    with mock.patch.object(evaluator_module, "summarise") as summarise:
        evaluator.test(policy, episodes)
    return summarise.call_args.args[1].scores


def stay(observations):
    return np.zeros(len(observations), np.int64)


@pytest.mark.parametrize("copies", [1, 4, 11, 30])
def test_every_listed_episode_is_played_to_its_end_however_many_run_side_by_side(copies):
    evaluator, env = evaluator_of(lambda: Numbered(1, 40), copies), Numbered(1, 40)
    lengths = [
        env.length(env.reset(seed=int(seed))[0][0])
        for seed in episode_seeds(stream(0, "test"), "test", 11)
    ]
    assert max(lengths) > 3 * min(lengths)
    assert scores(evaluator, stay, "test", 11).tolist() == [n * (n + 1) / 2 for n in lengths]


def test_each_episode_is_cut_at_max_steps():
    evaluator = evaluator_of(lambda: Numbered(99, 99), copies=2, max_steps=4)
    assert scores(evaluator, stay, "test", 5).tolist() == [1 + 2 + 3 + 4] * 5


def test_the_policy_sees_only_frames_of_the_episode_that_it_plays():
    seen = []
    evaluator = evaluator_of(Numbered, stack=Stack(3))
    scores(
        evaluator, lambda observations: seen.extend(observations) or stay(observations), "test", 12
    )
    assert len({window[-1, 0] for window in seen}) == 12
    for window in seen:
        tag, time, _ = window[-1]
        assert window[:, :2].tolist() == [[tag, max(0, time - back)] for back in (2, 1, 0)]


def test_a_run_always_meets_the_same_episodes_and_another_run_others():
    evaluator = evaluator_of(Numbered)
    first, again = (scores(evaluator, stay, "validation", 12).tolist() for _ in range(2))
    assert first == again
    assert first != scores(evaluator, stay, "test", 12).tolist()
    assert first != scores(evaluator_of(Numbered, seed=1), stay, "validation", 12).tolist()


def test_purposes_share_no_seed_even_when_they_draw_the_same_numbers():
    purposes = "training", "validation", "test"
    seeds = [set(episode_seeds(stream(0, "same"), p, 100_000).tolist()) for p in purposes]
    assert len(set.union(*seeds)) == sum(map(len, seeds)) > 299_000
    assert max(set.union(*seeds)) < 2**31


def test_the_random_policy_is_uniform_and_repeats():
    class PaysAction(Numbered):
        def step(self, action):
            frame, _, *rest = super().step(action)
            return frame, action, *rest

    evaluator = evaluator_of(lambda: PaysAction(1, 1), copies=30)
    drawn = random_scores(evaluator, 300)
    assert np.bincount(drawn.astype(int)) == pytest.approx([100] * 3, abs=30)
    assert random_scores(evaluator, 300).tolist() == drawn.tolist()


def test_an_evaluation_can_be_abandoned_and_the_next_is_unharmed():
    evaluator = evaluator_of(Numbered)
    expected = scores(evaluator, stay, "test", 6).tolist()
    evaluator.between_steps = iter(range(2)).__next__
    with pytest.raises(StopIteration):
        scores(evaluator, stay, "test", 6)
    evaluator.between_steps = lambda: None
    assert scores(evaluator, stay, "test", 6).tolist() == expected


def test_evaluating_moves_nothing_that_training_depends_on():
    def make_env():
        return Static(pictures(5, 5))

    noise = {"noise": {"_target_": "rlx.preprocess.SaltAndPepper", "amount": 0.2}}
    changes = {"network": BATCH_NORM_CNN, "agent.noisy": True, "preprocess": noise, "num_envs": 2}
    results = []
    for evaluate in (False, True):
        parts = assemble(make_env, changes)
        evaluator = evaluator_of(make_env, noise=SaltAndPepper(0.2))
        before = snapshot(parts.agent)
        for turn in range(12):
            collect(parts, 1)
            if evaluate and turn % 4 == 0:
                scores(evaluator, parts.agent.act, "validation", 3)
                random_scores(evaluator, 2)
        assert not changed(parts.agent, before)
        results.append((parts.sampler.state_dict(), torch.get_rng_state().numpy()))
    np.testing.assert_equal(*results)
