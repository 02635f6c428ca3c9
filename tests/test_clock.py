import math
from types import SimpleNamespace

import pytest

from rlx.common.clock import Budget, Clock, Schedule
from tests.toys import clock_at


@pytest.mark.parametrize(
    ("budget", "spent"),
    [
        (Budget(100, None), 0.3),
        (Budget(None, 8), 0.5),
        (Budget(100, 8), 0.5),
        (Budget(31, 100), 30 / 31),
        (Budget(30, 100), 1),
        (Budget(100, 3), 1),
    ],
)
def test_a_budget_is_spent_by_whichever_limit_is_nearer_and_never_by_updates(budget, spent):
    clock = Clock(budget, budget)
    clock.steps, clock.episodes, clock.updates = 30, 4, 10_000
    assert (clock.spent, clock.finished) == (spent, spent == 1)


def test_a_longer_budget_does_not_rewind_the_schedules():
    clock = Clock(Budget(400, None), horizon=Budget(100, None))
    clock.steps = 100
    assert (clock.spent, Schedule(1, 0.25, 1, "budget", "linear")(clock)) == (0.25, 0.25)


@pytest.mark.parametrize(
    ("length", "unit", "shape", "expected"),
    [
        (0.5, "budget", "linear", 0.5),
        (1000, "steps", "linear", 0.7),
        (100, "steps", "linear", 0.1),
        (40, "episodes", "linear", 0.3),
        (250, "steps", "exponential", 0.1 + 0.8 / math.e),
        (15, "episodes", "exponential", 0.1 + 0.8 / math.e**2),
    ],
)
def test_schedules_by_hand(length, unit, shape, expected):
    schedule = Schedule(0.9, 0.1, length, unit, shape)
    assert schedule(clock_at()) == pytest.approx(0.9)
    assert schedule(clock_at(steps=250, episodes=30, updates=7)) == pytest.approx(expected)


def test_training_time_leaves_out_pauses_and_carries_over_a_restore(monkeypatch):
    wall = SimpleNamespace(now=100, perf_counter=lambda: wall.now)
    monkeypatch.setattr("rlx.common.clock.time", wall)
    clock, restored = clock_at(5, 6, 7), clock_at()
    with clock.running():
        wall.now += 3
        with pytest.raises(KeyError), clock.running(False):
            wall.now += 50
            raise KeyError
        wall.now += 4
        restored.load_state_dict(clock.state_dict())
    wall.now += 1000
    with restored.running():
        wall.now += 1
    assert (restored.steps, restored.episodes, restored.updates, restored.seconds) == (5, 6, 7, 8)
