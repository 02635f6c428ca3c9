"""Second faces of a network that share its weights."""

import copy

from torch import nn

from rlx.networks.noisy import NoisyLinear


def acting_view[Network: nn.Module](network: Network, *, noise: bool) -> Network:
    """The same weights and statistics, for ever in evaluation mode.

    Acting through it cannot move batch-norm statistics, and nothing switches modes at each step.
    Make it after the network has reached its device.
    """
    shared = {id(tensor): tensor for tensor in (*network.parameters(), *network.buffers())}
    view = copy.deepcopy(network, shared).eval()
    for layer in view.modules():
        if isinstance(layer, NoisyLinear):
            layer.training = noise
    return view
