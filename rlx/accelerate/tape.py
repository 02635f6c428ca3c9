"""Records the kernels that a function of tensors launches, and then launches only those.

With a small network, most of an update's time goes to Python, to modules, to autograd's
bookkeeping and to allocation. A tape leaves all of that out, as a CUDA graph does on a GPU. The
same kernels run on the same numbers, so the results are the same bit for bit.
"""

import functools
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch._ops import OpOverload
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from rlx.errors import RlxError

PATIENCE = 50
"""Calls. A recording costs about as much as the tape saves in that many."""
_recordable: set[type[nn.Module]] = set()


def recordable[Module: type[nn.Module]](cls: Module) -> Module:
    """Declares that a class may run from a tape. Its subclasses do not inherit this.

    A tape repeats no Python. So its losses and its `forward` may not branch on a tensor's value,
    log, or depend on Python state that changes.
    """
    _recordable.add(cls)
    return cls


def is_recordable(module: nn.Module) -> bool:
    """Whether it is on the CPU, and every part of it is one of torch's layers or has asked."""
    classes = {type(part) for part in module.modules()} - _recordable
    plain = all(cls is getattr(nn, cls.__name__, None) for cls in classes)
    return plain and all(parameter.is_cpu for parameter in module.parameters())


class Tape[Result]:
    """Stands in for `function`. Each call overwrites the tensors that the last one returned.

    The first call is recorded. Inputs of another shape go to the function itself, until they
    have come so often in a row that they are recorded in its place.
    """

    def __init__(self, function: Callable[..., Result]) -> None:
        self.function = function
        self._signature: list[Any] | None = None
        self._others: deque[list[Any]] = deque(maxlen=PATIENCE)

    def __call__(self, *inputs: Any) -> Result:
        """The inputs are tensors, or tuples and dicts of them, such as a batch."""
        tensors = _tensors(inputs)
        signature = [(tensor.shape, tensor.dtype) for tensor in tensors]
        if signature != self._signature:
            self._others.append(signature)
            if self._signature is None or self._others.count(signature) == PATIENCE:
                return self._record(inputs, signature)
            return self.function(*inputs)
        self._others.clear()
        with torch.inference_mode():
            for own, given in zip(self._inputs, tensors, strict=True):
                own.copy_(given)
            for kernel in self._kernels:
                kernel()
        return self._result

    def _record(self, inputs: tuple[Any, ...], signature: list[Any]) -> Result:
        inputs = tree_map_only(Tensor, torch.clone, inputs)
        with _Recorder() as recorder:
            result = self.function(*inputs)
        self._result: Result = tree_map_only(Tensor, Tensor.detach, result)
        self._inputs, self._kernels, self._signature = _tensors(inputs), recorder.kernels, signature
        return self._result


def _tensors(values: Iterable[Any]) -> list[Tensor]:
    """Several times as fast as `tree_leaves`."""
    found = []
    for value in values:
        if isinstance(value, Tensor):
            found.append(value)
        elif value and isinstance(value, tuple | dict):
            found += _tensors(value.values() if isinstance(value, dict) else value)
    return found


class _Recorder(TorchDispatchMode):
    """Every tensor keeps its memory for good, so a view needs making only once."""

    def __init__(self) -> None:
        super().__init__()
        self.kernels: list[Callable[[], object]] = []

    def __torch_dispatch__(
        self, op: OpOverload, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if _cannot_repeat(op):
            raise RlxError(
                f"A module that is @recordable read a tensor's value ({op}), which a tape cannot "
                "repeat. Move that out of its loss, or remove @recordable."
            )
        result = op(*args, **kwargs)
        # Aliases, since autograd copies a gradient to which something else holds a reference.
        args, kwargs, kept = tree_map_only(Tensor, Tensor.detach, (args, kwargs, result))
        outputs = tree_leaves(kept)
        if op._schema.is_mutable:
            self.kernels.append(functools.partial(op._op, *args, **kwargs))
        elif not (_memory(outputs) & _memory(args) or "empty" in op.name()):
            self.kernels.append(_writing_into(outputs, op, args, kwargs))
        return result


@functools.cache
def _cannot_repeat(op: OpOverload) -> bool:
    """Those that hand a value to Python, or whose shapes do not follow from their inputs'."""
    return bool({torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & set(op.tags))


def _memory(values: Any) -> set[int]:
    return {x.untyped_storage().data_ptr() for x in tree_leaves(values) if isinstance(x, Tensor)}


def _writing_into(
    outputs: list[Tensor | None], op: OpOverload, args: Any, kwargs: Any
) -> Callable[[], object]:
    if (variant := _out_variant(op)) is not None:
        names = [argument.name for argument in variant._schema.arguments if argument.is_out]
        places = dict(zip(names, outputs, strict=True))
        return functools.partial(variant._op, *args, **kwargs, **places)

    def compute_and_copy() -> None:
        fresh = op._op(*args, **kwargs)
        for output, value in zip(
            outputs, [fresh] if torch.is_tensor(fresh) else fresh, strict=True
        ):
            if output is not None:
                output.copy_(value)

    return compute_and_copy


@functools.cache
def _out_variant(op: OpOverload) -> OpOverload | None:
    """The overload that takes the same arguments, and a place for each result."""
    wanted = [(argument.name, argument.type) for argument in op._schema.arguments]
    for name in op.overloadpacket.overloads():
        variant = getattr(op.overloadpacket, name)
        arguments = variant._schema.arguments
        taken = [(argument.name, argument.type) for argument in arguments if not argument.is_out]
        # A generated one only computes and copies, and cannot leave a result out.
        if (
            taken == wanted
            and len(taken) < len(arguments)
            and torch.Tag.generated not in variant.tags
        ):
            return variant
    return None
