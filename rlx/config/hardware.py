"""Turns the settings for threads, device and precision into choices for this machine."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import torch
from torch import nn

from rlx.common.console import format_bytes
from rlx.common.memory import available_memory
from rlx.common.seeding import global_seed
from rlx.errors import RlxError

BF16_PIXELS = 100_000
"""The fewest pixels in a batch for which converting to bfloat16 saves more than it costs."""
WEIGHT_COPIES = 5
"""The weights, their target, their gradients, and Adam's two averages."""


def set_threads(threads: int | None) -> None:
    """None leaves torch's own choice. Frames are too small for OpenCV's threads to pay."""
    cv2.setNumThreads(1)
    if threads is not None:
        torch.set_num_threads(threads)


@contextmanager
def own_globals(threads: int | None = None) -> Iterator[None]:
    """Afterwards, the calling program has its random streams and its thread counts back."""
    before = torch.get_num_threads(), cv2.getNumThreads()
    set_threads(threads)
    try:
        with global_seed(0):
            yield
    finally:
        torch.set_num_threads(before[0])
        cv2.setNumThreads(before[1])


def pick_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not getattr(torch, name).is_available():
        raise RlxError(f"device={name} is not available on this machine. Use device=auto.")
    torch.backends.cudnn.deterministic = True  # the same seed gives the same episodes
    return torch.device("cpu") if name == "cpu" else torch.device(name, 0)


def wants_bf16(precision: str, batch_shape: tuple[int, ...], device: torch.device) -> bool:
    """By default only where it is measured to pay: on pictures, on a processor built for it."""
    if precision != "auto":
        return precision == "bf16"
    native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    large = len(batch_shape) > 3 and math.prod(batch_shape) >= BF16_PIXELS
    return native and device.type == "cpu" and large


@contextmanager
def within_memory() -> Iterator[None]:
    """Refuse a network as its layers are made, before their memory is first touched."""
    available, needed = available_memory(), 0
    refusal = RlxError(
        f"The network is too large for the {format_bytes(available)} of memory that is available. "
        "Lower network.hidden, agent.hidden or the size of the observations."
    )

    def count(module: nn.Module, name: str, parameter: nn.Parameter) -> None:
        nonlocal needed
        needed += 0 if nn.parameter.is_lazy(parameter) else WEIGHT_COPIES * parameter.nbytes
        if needed > available:
            raise refusal

    try:
        with nn.modules.module.register_module_parameter_registration_hook(count):
            yield
    except RuntimeError as error:
        if not re.search("allocate|overflow", str(error)):
            raise
        raise refusal from None
