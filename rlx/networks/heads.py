"""Each agent's network: an encoder with the heads that give its values or its policy."""

import copy
import math

import torch
from torch import Tensor, nn

from rlx.accelerate import recordable
from rlx.networks.encoders import Encoder, dense, encode
from rlx.networks.normalise import ReturnScale

INITIAL_DEVIATION = 0.5


@recordable
class NoisyLinear(nn.Module):
    """A linear layer plus factorised Gaussian noise, drawn afresh for each sample in training."""

    def __init__(self, mean: nn.Linear) -> None:
        super().__init__()
        self.mean = mean
        self.deviation = nn.Linear(mean.in_features, mean.out_features)
        for parameter in self.deviation.parameters():
            nn.init.constant_(parameter, INITIAL_DEVIATION / mean.in_features**0.5)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = self.mean(inputs)
        if not self.training:
            return outputs
        return outputs + self.deviation(inputs * _noise_like(inputs)) * _noise_like(outputs)


def _noise_like(tensor: Tensor) -> Tensor:
    noise = torch.randn_like(tensor)
    return noise.abs().sqrt_().copysign_(noise)


def acting_view[Network: nn.Module](network: Network, *, noise: bool = False) -> Network:
    """A copy that shares the network's weights and statistics, and stays in evaluation mode.

    Acting through it cannot move batch-norm statistics, and nothing switches modes at each step.
    `noise` keeps the noisy layers on. Make it after the network has reached its device.
    """
    shared = {id(tensor): tensor for tensor in (*network.parameters(), *network.buffers())}
    view = copy.deepcopy(network, shared).eval()
    for layer in view.modules():
        if isinstance(layer, NoisyLinear):
            layer.training = noise
    return view


@recordable
class QNetwork(nn.Module):
    """Observations -> [batch, actions, quantiles]. One quantile is an ordinary Q-value."""

    def __init__(
        self,
        encoder: Encoder,
        actions: int,
        quantiles: int,
        dueling: bool,
        noisy: bool = False,
        scale: float | None = None,
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.dueling = dueling
        self.outputs = (actions + dueling, quantiles)
        head = nn.Linear(encoder.features, (actions + dueling) * quantiles)
        # Only the head: noise ahead of a layer norm trains another policy than the greedy one.
        self.head = NoisyLinear(head) if noisy else head
        self.return_scale = ReturnScale(scale)

    def value_weights(self) -> list[Tensor]:
        """Those that the values are proportional to."""
        return [*self.head.parameters()]

    def forward(self, observations: Tensor, bf16: bool = False) -> Tensor:
        outputs = self.head(encode(self.encoder, observations, bf16)).view(-1, *self.outputs)
        if not self.dueling:
            return outputs
        value, advantages = outputs.split_with_sizes((1, self.outputs[0] - 1), dim=1)
        return advantages + (value - advantages.mean(1, keepdim=True))


@recordable
class PolicyAndValue(nn.Module):
    """Observations -> a policy's outputs [batch, outputs] and the state's value [batch].

    The outputs are logits, or the means of a Gaussian whose deviation is the same in every state.
    """

    def __init__(
        self, encoder: Encoder, outputs: int, deviation: float | None, scale: float | None
    ) -> None:
        super().__init__()
        self.encoder = encoder
        # Not `head`: a dueling Q-network's has this shape, and init_from must not take it for ours.
        self.policy_and_value = nn.Linear(encoder.features, outputs + 1)
        for parameter in self.policy_and_value.parameters():
            nn.init.zeros_(parameter)  # so that the first policy favours nothing
        if deviation is not None:
            self.log_deviation = nn.Parameter(torch.full((outputs,), deviation).log())
        self.return_scale = ReturnScale(scale)

    def value_weights(self) -> list[Tensor]:
        """Those that the value is proportional to."""
        return [parameter[-1] for parameter in self.policy_and_value.parameters()]

    def forward(self, observations: Tensor, bf16: bool = False) -> tuple[Tensor, Tensor]:
        outputs = self.policy_and_value(encode(self.encoder, observations, bf16))
        return outputs[:, :-1], outputs[:, -1]


@recordable
class ActorAndCritics(nn.Module):
    """Observations -> actions [batch, actions] in [-1, 1]. One encoder serves all the heads."""

    def __init__(
        self, encoder: Encoder, actions: int, critics: int, hidden: list[int], scale: float | None
    ) -> None:
        super().__init__()

        def head(inputs: int, outputs: int) -> nn.Sequential:
            last = nn.Linear(hidden[-1], outputs)
            return nn.Sequential(*dense(inputs, hidden, layer_norm=True), last)

        self.encoder = encoder
        # One action among a hundred features would go unheard. This gives the two an equal voice.
        self.action_gain = math.sqrt(encoder.features / actions)
        self.actor = head(encoder.features, actions).append(nn.Tanh())
        self.critics = nn.ModuleList(head(encoder.features + actions, 1) for _ in range(critics))
        self.return_scale = ReturnScale(scale)

    def value_weights(self) -> list[Tensor]:
        """Those that the critics' values are proportional to."""
        return [p for critic in self.critics for p in [*critic.children()][-1].parameters()]

    def forward(self, observations: Tensor) -> Tensor:
        return self.actor(self.encoder(observations))

    def values(self, features: Tensor, actions: Tensor, critics: int | None = None) -> Tensor:
        """[batch, critics], from all of them or the first few."""
        pairs = torch.cat([features, actions * self.action_gain], 1)
        return torch.cat([critic(pairs) for critic in list(self.critics)[:critics]], 1)
