"""An encoder with the head that gives each action's value."""

from torch import Tensor, nn

from rlx.networks.encoders import Encoder, encode
from rlx.networks.noisy import NoisyLinear
from rlx.networks.return_scale import ReturnScale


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
