from types import SimpleNamespace

import numpy as np
import pytest

from rlx.data.replay import SumTree

EVENLY = SimpleNamespace(random=lambda count: (np.arange(count) + 0.5) / count)


@pytest.mark.parametrize("size", [1, 2, 3, 5, 7, 8, 13, 100, 257])
def test_each_slot_owns_its_share_of_the_draws_at_any_size(size):
    rng = np.random.default_rng(size)
    tree = SumTree(size)
    tree.assign(np.arange(size), rng.random(size) * 1e12)  # must leave no trace in the sums
    priorities = rng.integers(5, size=size)
    priorities[0] = 3
    tree.assign(np.arange(size), priorities / 1000)
    draws = tree.draw(priorities.sum(), EVENLY)
    assert np.bincount(draws, minlength=size).tolist() == priorities.tolist()


@pytest.mark.parametrize("slot", range(6))
def test_the_extreme_draws_never_land_on_an_empty_slot(slot):
    tree = SumTree(6)
    tree.assign(np.array([slot]), np.array([0.1]))
    extremes = SimpleNamespace(random=lambda count: np.array([0.0, 1.0]))
    assert tree.draw(2, extremes).tolist() == [slot, slot]
