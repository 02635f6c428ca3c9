import pytest
import torch

from rlx.networks.normalise import ReturnScale


@pytest.mark.parametrize("unit", [1e-4, 1, 1e25])
def test_the_first_batch_with_a_reward_sets_the_factor_for_good(unit):
    scale = ReturnScale(8)
    assert scale(torch.zeros(4)).tolist() == [0] * 4
    assert scale(torch.tensor([0, 0, 0, -6.0]) * unit).tolist() == pytest.approx([0, 0, 0, -4])
    restored = ReturnScale(8)
    restored.load_state_dict(scale.state_dict())
    assert restored(torch.tensor([30.0]) * unit).item() == pytest.approx(20)
