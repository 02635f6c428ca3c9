"""Sends large float32 matrix products to the library that is faster on this processor.

Torch gives them to MKL, which leaves AVX-512 unused on AMD's processors. oneDNN uses it, and is
up to 2.5 times as fast there. Torch's only way to ask for oneDNN is to allow it bfloat16 inside a
product. It takes that up only with AMX, so without AMX the products stay in full precision.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

WORTHWHILE = 3_000_000
"""Rows times weights. Below it, oneDNN's 10 microseconds a call outweigh its speed."""


def onednn_pays(rows: int, weights: int) -> bool:
    processor = torch.cpu.get_capabilities()
    suited = processor.get("avx512_bf16") and not processor.get("amx_bf16")
    return bool(suited) and rows * weights >= WORTHWHILE


@contextmanager
def through_onednn() -> Iterator[None]:
    matmul = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before, matmul.fp32_precision = matmul.fp32_precision, "bf16"
    try:
        yield
    finally:
        matmul.fp32_precision = before
