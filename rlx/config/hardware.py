"""Turns the settings for threads, device and precision into choices for this machine."""

import math

import cv2
import torch

from rlx.errors import RlxError

BF16_PIXELS = 100_000
"""In a batch of pictures. Below it, converting to bfloat16 costs more than it saves."""


def set_threads(threads: int | None) -> None:
    """None leaves torch's own choice. Frames are too small for OpenCV's threads to pay."""
    cv2.setNumThreads(1)
    if threads is not None:
        torch.set_num_threads(threads)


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
