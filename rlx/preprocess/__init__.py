"""Small preprocessing steps, composed in YAML into a chain: frame steps, then a temporal tail."""

from rlx.preprocess.auto import Auto
from rlx.preprocess.chain import Chain, Observer
from rlx.preprocess.images import (
    ChannelsLast,
    Crop,
    Grey,
    Invert,
    Median,
    Resize,
    SaltAndPepper,
    Silhouette,
    Threshold,
    ToUint8,
)
from rlx.preprocess.step import Difference, Flatten, FrameStep, Stack, Step, TemporalStep

__all__ = [
    "Auto",
    "Chain",
    "ChannelsLast",
    "Crop",
    "Difference",
    "Flatten",
    "FrameStep",
    "Grey",
    "Invert",
    "Median",
    "Observer",
    "Resize",
    "SaltAndPepper",
    "Silhouette",
    "Stack",
    "Step",
    "TemporalStep",
    "Threshold",
    "ToUint8",
]
