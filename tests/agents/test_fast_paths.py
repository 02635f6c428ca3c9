"""Each shortcut against the plain way of doing the same."""

import copy

import numpy as np
import pytest
import torch
from gymnasium.spaces import Box
from torch import nn

from rlx.accelerate.kernels import fused_adam_step
from rlx.networks import Cnn
from rlx.networks.encoders import Convolution
from rlx.networks.heads import QNetwork


@pytest.mark.parametrize("frozen_bias", [False, True])
def test_the_fused_kernel_takes_the_steps_of_torchs_adamw(frozen_bias):
    torch.manual_seed(0)
    lean = nn.Linear(5, 3)
    lean.bias.requires_grad_(not frozen_bias)
    plain = copy.deepcopy(lean)
    fast = torch.optim.AdamW(lean.parameters(), 0.1, weight_decay=0.01, fused=True)
    slow = torch.optim.AdamW(plain.parameters(), 0.1, weight_decay=0.01)
    for step in range(1, 7):
        inputs = torch.randn(4, 5)
        for network, optimizer in ((lean, fast), (plain, slow)):
            optimizer.param_groups[0]["lr"] = 0.1 / step
            optimizer.zero_grad()
            network(inputs).square().sum().backward()
        moving = [parameter for parameter in lean.parameters() if parameter.requires_grad]
        taken = fused_adam_step(fast, moving, [parameter.grad for parameter in moving])
        assert taken == (step > 1), "the optimizer's own first step makes its state"
        if not taken:
            fast.step()
        slow.step()
    torch.testing.assert_close(lean.state_dict(), plain.state_dict())


def test_bf16_gives_nearly_the_same_values_and_gradients_in_float32():
    torch.manual_seed(0)
    encoder = Cnn(Box(0, 255, (2, 16, 16), np.uint8), [Convolution(8, 4, 2)], [16])
    network = QNetwork(encoder, actions=3, quantiles=1, dueling=False)
    pictures = torch.randint(256, (8, 2, 16, 16), dtype=torch.uint8)
    exact, rough = network(pictures), network(pictures, bf16=True)
    assert rough.dtype == torch.float32 and not rough.equal(exact)
    torch.testing.assert_close(rough, exact, atol=0.01, rtol=0)
    first_layer = next(encoder.parameters())
    gradients = [torch.autograd.grad(q.sum(), first_layer)[0].flatten() for q in (exact, rough)]
    assert torch.cosine_similarity(*gradients, dim=0) > 0.99
