"""Observations [batch, time, *frame], in their stored dtype -> features [batch, features]."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from gymnasium.spaces import Box
from torch import Tensor, nn

from rlx.accelerate import recordable
from rlx.common.quantities import Count
from rlx.envs.spaces import describe
from rlx.errors import RlxError
from rlx.networks.normalise import Standardise


class Encoder(nn.Module):
    """Base of the `network` group. A constructor takes the observation space, then its settings."""

    features: int

    def unused_settings(self) -> dict[str, str]:
        """Constructor arguments that have no effect as things are set, each with the reason."""
        return {}


def encode(encoder: Encoder, observations: Tensor, bf16: bool) -> Tensor:
    """The features, in float32 however they were computed: values need the digits."""
    if not bf16:
        return encoder(observations)
    with torch.autocast(observations.device.type, torch.bfloat16, cache_enabled=False):
        return encoder(observations).float()


def dense(inputs: int, hidden: list[int], layer_norm: bool) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for width in hidden:
        layers.append(nn.Linear(inputs, width))
        if layer_norm:
            layers.append(nn.LayerNorm(width))
        layers.append(nn.ReLU(inplace=True))
        inputs = width
    return layers


def _input_scale(space: Box) -> float:
    """Brings pixels, and their differences, within [-1, 1]."""
    return 1 / max(1, int(space.high.max())) if space.dtype in (np.uint8, np.int16) else 1


@recordable
class Mlp(Encoder):
    """Dense layers on the flattened observation."""

    def __init__(
        self, space: Box, hidden: list[Count], layer_norm: bool = False, standardise: bool = False
    ) -> None:
        super().__init__()
        inputs = math.prod(space.shape)
        self.scale = _input_scale(space)
        first = [Standardise(inputs)] if standardise else []
        self.layers = nn.Sequential(*first, *dense(inputs, hidden, layer_norm))
        self.features = hidden[-1] if hidden else inputs
        self._unused = {} if hidden else {"layer_norm": "there are no hidden layers"}

    def unused_settings(self) -> dict[str, str]:
        return self._unused

    def forward(self, observations: Tensor) -> Tensor:
        inputs = observations.flatten(1).float()
        return self.layers(inputs if self.scale == 1 else inputs * self.scale)


@dataclass(frozen=True)
class Convolution:
    channels: Count
    kernel: Count
    stride: Count


@recordable
class Cnn(Encoder):
    """Convolutions, then dense layers. Time and colour both become input channels."""

    def __init__(
        self,
        space: Box,
        convolutions: list[Convolution],
        hidden: list[Count],
        batch_norm: bool = False,
        layer_norm: bool = False,
        standardise: bool = False,
    ) -> None:
        super().__init__()
        if len(space.shape) not in (3, 4):
            raise RlxError(
                f"a CNN needs pictures, but gets {describe(space)}. Use network=mlp for vectors."
            )
        time, height, width, *colours = space.shape
        channels = time * math.prod(colours)
        layers: list[nn.Module] = []
        for number, layer in enumerate(convolutions, 1):
            if min(height, width) < layer.kernel:
                raise RlxError(
                    f"a {space.shape[2]}x{space.shape[1]} picture is down to {width}x{height} at "
                    f"convolution {number}, whose kernel is {layer.kernel}. "
                    "Resize to a larger picture, or choose a smaller network."
                )
            layers.append(nn.Conv2d(channels, layer.channels, layer.kernel, layer.stride))
            if batch_norm:
                layers.append(nn.BatchNorm2d(layer.channels))
            layers.append(nn.ReLU(inplace=True))
            channels = layer.channels
            height, width = ((side - layer.kernel) // layer.stride + 1 for side in (height, width))
        self.scale = 1 if standardise else _input_scale(space)
        self.standardise = Standardise(math.prod(space.shape)) if standardise else None
        self.convolutions = nn.Sequential(*layers)
        self.convolutions.to(memory_format=torch.channels_last)
        self.dense = nn.Sequential(*dense(channels * height * width, hidden, layer_norm))
        self.features = hidden[-1] if hidden else channels * height * width
        self._unused = {} if hidden else {"layer_norm": "there are no hidden layers"}
        if not convolutions:
            self._unused["batch_norm"] = "there are no convolutions"

    def unused_settings(self) -> dict[str, str]:
        return self._unused

    def forward(self, observations: Tensor) -> Tensor:
        if self.standardise is not None:
            observations = self.standardise(observations.flatten(1).float()).view_as(observations)
        # Channels last in memory, all the way through: convolutions are fastest that way.
        device = observations.device.type
        dtype = torch.bfloat16 if torch.is_autocast_enabled(device) else torch.float32
        batch, time, height, width, *colours = observations.shape
        pictures = observations.new_empty((batch, height, width, time, *colours), dtype=dtype)
        for moment in range(time):  # several times faster than one copy that transposes
            pictures[:, :, :, moment] = observations[:, moment]
        maps = self.convolutions(pictures.mul_(self.scale).flatten(3).permute(0, 3, 1, 2))
        return self.dense(maps.permute(0, 2, 3, 1).flatten(1))


@recordable
class Auto(Encoder):
    """A CNN for pictures and an MLP for anything else, both with layer norm.

    The MLP standardises its inputs. With `standardise_pictures`, so does the CNN, unless their
    dtype tells their scale.
    """

    def __init__(
        self,
        space: Box,
        convolutions: list[Convolution],
        hidden: list[Count],
        standardise_pictures: bool = True,
    ) -> None:
        super().__init__()
        self.chosen: Encoder
        if len(space.shape) in (3, 4):
            scaled = space.dtype in (np.uint8, np.int16, np.bool_)
            standardise = standardise_pictures and not scaled
            self.chosen = Cnn(space, convolutions, hidden, layer_norm=True, standardise=standardise)
            reason = f"{space.dtype} pictures are scaled by their bounds"
            self._unused = {"standardise_pictures": reason} if scaled else {}
        else:
            self.chosen = Mlp(space, hidden, layer_norm=True, standardise=True)
            reason = "the observations are not pictures, so it is an MLP"
            self._unused = dict.fromkeys(("convolutions", "standardise_pictures"), reason)
        self.features = self.chosen.features

    def unused_settings(self) -> dict[str, str]:
        return self._unused

    def forward(self, observations: Tensor) -> Tensor:
        return self.chosen(observations)
