"""The statistics, against values worked out without scipy."""

from itertools import product

import numpy as np
import pytest

from rlx.report.compare.sections import Verdict, duel, iqm, iqm_interval


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([7], 7),
        ([1, 2, 9], 4),
        ([1000, 1, 2, 4], 3),
        ([-50, 1, 2, 6, 99], 3),
        ([0, 0, 1, 2, 3, 6, 70, 80], 3),
    ],
)
def test_iqm_drops_a_quarter_at_each_end(scores, expected):
    assert iqm(np.array(scores)) == expected


def test_interval_matches_the_list_of_all_resamples():
    scores = [10.0, 12.0, 15.0, 21.0, 40.0]
    everything = [sum(sorted(draw)[1:4]) / 3 for draw in product(scores, repeat=5)]
    low, high = iqm_interval(np.array(scores))
    assert np.quantile(everything, 0.02) <= low <= np.quantile(everything, 0.03)
    assert np.quantile(everything, 0.97) <= high <= np.quantile(everything, 0.98)


def test_interval_does_not_depend_on_the_order_of_the_seeds():
    scores = np.random.default_rng(0).normal(size=12)
    assert iqm_interval(scores).tolist() == iqm_interval(scores[::-1]).tolist()


def test_two_seeds_have_no_interval():
    assert iqm_interval(np.array([1.0, 2.0])) is None


@pytest.mark.parametrize(
    ("first", "second", "chance", "verdict"),
    [
        ([5, 6, 7, 8], [1, 2, 3, 4], 1, Verdict.BETTER),  # p = 2/70
        ([1, 2, 3, 4], [5, 6, 7, 8], 0, Verdict.WORSE),
        ([4, 6, 7, 8], [1, 2, 3, 5], 15 / 16, Verdict.UNCLEAR),  # p = 4/70
        ([500] * 5, [500] * 5, 0.5, Verdict.UNCLEAR),
        ([500] * 3, [9] * 3, 1, Verdict.TOO_FEW),
        ([2], [1, 2, 3, 4], 1.5 / 4, Verdict.TOO_FEW),
    ],
)
def test_duel(first, second, chance, verdict):
    result = duel(np.array(first), np.array(second))
    assert (result.chance, result.verdict) == (chance, verdict)
