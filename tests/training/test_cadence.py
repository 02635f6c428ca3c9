import pytest

from rlx.common.clock import Budget, Cadence, Clock


@pytest.mark.parametrize(
    ("budget", "every", "times", "expected"),
    [
        (Budget(100, None), 30, 99, [32, 64, 96, 100]),
        (Budget(100, None), None, 4, [32, 56, 80, 100]),
        (Budget(100, None), 500, 4, [100]),
        (Budget(20, None), None, 50, [8, 16, 20]),
        (Budget(None, 6), None, 3, [32, 64, 96]),
        (Budget(None, 6), 40, 3, [40, 80, 96]),
    ],
)
def test_it_is_due_once_a_period_and_once_at_the_end(budget, every, times, expected):
    clock = Clock(budget, budget)
    cadence = Cadence(clock, every, times)
    assert not cadence.due()
    due_at = []
    while not clock.finished:
        clock.steps = min(clock.steps + 8, budget.steps or 1000)
        clock.episodes = clock.steps // 16
        clock.updates += 1000
        if cadence.due():
            assert cadence.due(), "it stays due until it is done"
            cadence.done()
            due_at.append(clock.steps)
        assert not cadence.due()
    assert due_at == expected
