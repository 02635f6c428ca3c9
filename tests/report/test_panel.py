import numpy as np
import pytest

from rlx.report import panel


def bar(values=None, action=0):
    """Where the chosen bar starts and ends, as shares of its track."""
    values = None if values is None else np.float32(values)
    moment = panel.Moment(None, np.zeros((1, 3)), values, np.array(action), 0, "values", ())
    picture = panel.Panel(moment).draw(moment)[:, panel.SIDE_WIDTH + panel.MARGIN :]
    columns = np.flatnonzero((picture == panel.CHOSEN).all(2).any(0)) - panel.BAR_LEFT
    return pytest.approx(columns[[0, -1]] / panel.BAR_WIDTH, abs=0.02)


def test_a_probability_fills_its_share():
    assert bar([0.25, 0.75, 0]) == [0, 0.25]
    assert bar([0.25, 0.75, 0], action=2) == [0, 0]


def test_q_values_span_their_range():
    assert bar([7, 7.1]) == [0, 0.1]
    assert bar([-3, -4]) == [0, 1]


def test_a_continuous_action_runs_from_the_middle():
    assert bar(action=[-0.5]) == [0.25, 0.5]
    assert bar(action=[1.0]) == [0.5, 1]
