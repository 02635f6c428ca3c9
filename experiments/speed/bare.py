"""The least that a DQN update can be in plain PyTorch: fused Adam on a batch that lies ready."""

import copy
import itertools
from collections.abc import Callable

import torch
from parts import Rig
from torch import Tensor, nn

BATCHES = 16


def bare_update(parts: Rig) -> Callable[[], None]:
    """With the network, batch size and kind of data that `parts` has."""
    network = _network(parts)
    target = copy.deepcopy(network)
    optimizer = torch.optim.Adam(network.parameters(), parts.agent.options.lr, fused=True)
    batches = itertools.cycle([_ready_batch(parts) for _ in range(BATCHES)])

    def update() -> None:
        states, next_states, actions, rewards, discounts = next(batches)
        with torch.no_grad():
            wanted = rewards + discounts * target(next_states).amax(1)
        loss = nn.functional.smooth_l1_loss(network(states).gather(1, actions)[:, 0], wanted)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    return update


def _network(parts: Rig) -> nn.Module:
    shape, described = parts.chain.space.shape, parts.settings.network
    layers, inputs = nn.Sequential(), shape[0]
    for layer in described.get("convolutions", ()):
        convolution = nn.Conv2d(inputs, layer["channels"], layer["kernel"], layer["stride"])
        layers.extend([convolution, nn.ReLU(True)])
        inputs = layer["channels"]
    inputs = layers.append(nn.Flatten())(torch.zeros(1, *shape)).numel()
    for width in described["hidden"]:
        layers.extend([nn.Linear(inputs, width), nn.ReLU(True)])
        inputs = width
    layers.append(nn.Linear(inputs, int(parts.envs.action_space.n)))
    return layers.to(memory_format=torch.channels_last)


def _ready_batch(parts: Rig) -> tuple[Tensor, ...]:
    batch = parts.sampler.sample(parts.clock)
    states = batch.states
    if states.ndim == 4:
        states = (states / 255).contiguous(memory_format=torch.channels_last)
    return *states.chunk(2), batch.actions[:, None], batch.returns, batch.discounts
