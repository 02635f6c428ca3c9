import pytest
from torch import nn

from rlx.agents.target import TargetNetwork, TargetOptions
from tests.toys import clock_at


def pair(**options):
    """An online network of one weight, and its target, which starts at 0."""
    online = nn.Linear(1, 1, bias=False).requires_grad_(False)
    online.weight.zero_()
    return online, TargetNetwork(online, TargetOptions(**options))


@pytest.mark.parametrize("unit", ["steps", "episodes", "updates"])
def test_a_hard_copy_is_made_once_a_period_even_when_the_count_jumps_over_its_end(unit):
    online, target = pair(every=5, unit=unit, tau=1)
    held = []
    for time, count in enumerate([4, 5, 5, 9, 12, 14, 15], 1):
        online.weight.fill_(time)
        others = dict.fromkeys(["steps", "episodes", "updates"], 100 * time)
        target.update(clock_at(**others | {unit: count}))
        held.append(target.network.weight.item())
    assert held == [0, 2, 2, 2, 5, 5, 7]


@pytest.mark.parametrize("unit", ["steps", "episodes", "updates"])
@pytest.mark.parametrize("counts", [[2, 4, 6], [6], [1, 3, 3, 7]])
def test_a_soft_update_moves_by_tau_for_each_period_however_they_are_grouped(unit, counts):
    online, target = pair(every=2, unit=unit, tau=0.25)
    online.weight.fill_(64)
    for count in counts:
        target.update(clock_at(**{unit: count}))
    assert target.network.weight.item() == pytest.approx(16 + 12 + 9)
    assert online.weight.item() == 64
