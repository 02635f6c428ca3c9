import math

import pytest

from rlx.common.clock import Schedule
from tests.toys import clock_at


@pytest.mark.parametrize("shape", ["linear", "exponential"])
@pytest.mark.parametrize(("length", "unit"), [(0.4, "budget"), (400, "steps"), (40, "episodes")])
def test_a_delay_holds_the_start_and_then_the_fall_takes_its_whole_length(length, unit, shape):
    schedule = Schedule(1, 0, length, unit, shape, delay=200)
    values = [schedule(clock_at(steps, steps // 10)) for steps in (0, 100, 200, 300, 600, 1000)]
    fallen = [0.75, 0, 0] if shape == "linear" else [math.exp(-x) for x in (0.25, 1, 2)]
    assert values == pytest.approx([1, 1, 1, *fallen])
