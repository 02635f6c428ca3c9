import pytest
import torch

from rlx.agents.agent import Batch
from tests.toys import Numbered, assemble


@pytest.mark.parametrize(("share", "wanted"), [(0, 1 + 0.5 * 8), (0.25, 1 + 0.5 * (6 + 0.5))])
def test_the_next_state_is_valued_as_if_some_actions_were_idle(share, wanted):
    changes = {"agent.caution.share": share, "agent.caution.idle_action": 1}
    parts = assemble(Numbered, changes)
    agent = parts.agent
    with torch.no_grad():
        for network in (agent.network, agent.target.network):
            network.head.weight.zero_()
            network.head.bias.zero_()
        agent.target.network.head.bias[:2] = torch.tensor([8.0, 2.0])
    states = torch.zeros(2, *parts.chain.space.shape)
    batch = Batch(states, torch.tensor([0]), torch.tensor([1.0]), torch.tensor([0.5]), {})
    assert agent.losses(batch)[1].item() == wanted
