"""Storage with named columns, and the samplers that serve batches from it."""

from rlx.data.batch import Batch, Sequences
from rlx.data.options import ReplayOptions, RolloutOptions
from rlx.data.sampler import DataSpec, Sampler
from rlx.data.storage import Storage, Transition

__all__ = [
    "Batch",
    "DataSpec",
    "ReplayOptions",
    "RolloutOptions",
    "Sampler",
    "Sequences",
    "Storage",
    "Transition",
]
