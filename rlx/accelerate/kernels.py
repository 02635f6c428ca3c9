"""Quicker ways to two of torch's own kernels: large matrix products, and Adam's step."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

WORTHWHILE = 3_000_000
"""Rows times weights. Below it, oneDNN's 10 microseconds a call outweigh its speed."""


def onednn_pays(rows: int, weights: int) -> bool:
    """Torch gives float32 products to MKL, which leaves AVX-512 unused on AMD's processors.

    oneDNN is up to 2.5 times as fast there. Torch's only way to ask for it is to allow it bfloat16
    inside a product. It takes that up only with AMX, so without AMX they stay in full precision.
    """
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


ONE = torch.ones(())


def fused_adam_step(
    optimizer: torch.optim.Optimizer, parameters: list[nn.Parameter], gradients: list[Tensor]
) -> bool:
    """Calls fused AdamW's kernel, where `step` would spend five times as long in Python.

    False, with nothing done, for any other optimizer and until `step` has made the state.
    """
    group, states = optimizer.param_groups[0], [optimizer.state[p] for p in parameters]
    if (
        type(optimizer) is not torch.optim.AdamW
        or not group["fused"]
        or group["amsgrad"]
        or not all(states)
    ):
        return False
    steps = [state["step"] for state in states]
    torch._foreach_add_(steps, [ONE] * len(steps))
    torch._fused_adamw_(
        parameters,  # type: ignore[arg-type]
        gradients,
        [state["exp_avg"] for state in states],
        [state["exp_avg_sq"] for state in states],
        [],
        steps,
        lr=group["lr"],
        beta1=group["betas"][0],
        beta2=group["betas"][1],
        weight_decay=group["weight_decay"],
        eps=group["eps"],
        amsgrad=False,
        maximize=group["maximize"],
    )
    return True
