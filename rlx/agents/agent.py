"""The base class of all agents: a LightningModule that acts, and learns from batches."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from gymnasium.spaces import Box, Space
from lightning.pytorch import LightningModule
from torch import Tensor, nn

from rlx.accelerate import Tape, is_recordable
from rlx.agents.optimizer import GradientStep, Objective, OptimizerOptions
from rlx.common.clock import Clock
from rlx.data.replay import ReplayOptions
from rlx.data.rollouts import RolloutOptions
from rlx.data.sampler import Batch
from rlx.envs.spaces import ActionKind
from rlx.networks import Encoder

__all__ = ["Agent", "AgentSpec", "Batch", "Iteration", "ReplayOptions", "RolloutOptions"]

type Extras = dict[str, np.ndarray]
"""Named arrays [envs, ...] that are stored with the actions, and come back in `Batch.extras`."""


@dataclass(frozen=True)
class AgentSpec:
    """The env, its preprocessing and the machine, as far as an agent needs to know them."""

    observation_space: Box  # after the chain: [time, *frame]
    action_space: Space[Any]
    make_encoder: Callable[[], Encoder]
    mirrored_actions: Callable[[], tuple[int, ...] | None]
    """Raises where mirroring would be wrong. None if the agent is only going to play."""
    device: torch.device
    bf16: bool = False  # whether to learn with the encoder in bfloat16; acting never does
    accelerate: bool = True  # whether `rlx.accelerate` may record the modules that ask for it


class Iteration(NamedTuple):
    """One Lightning step. It holds many updates, and the envs play on between its batches."""

    clock: Clock
    batches: Iterable[Batch]


class Agent(LightningModule, ABC):
    """Base of the `agent` group. The agent's YAML fills the dataclass that `Options` names."""

    Options: ClassVar[type[ReplayOptions | RolloutOptions]]
    action_kinds: ClassVar[tuple[ActionKind, ...] | None] = None
    """The actions that it can take. With None, it gets any Box as it is, and checks it itself."""
    values_name: ClassVar[str] = "Q-values"
    """What `action_values` gives."""
    info_fields: Sequence[str] = ()
    """Keys of the `info` of the env's `step`, or its events, to store and find in the extras."""
    sequence_length: int = 0
    """The steps that `Batch.sequences` should hold."""
    network: nn.Module
    """All that greedy acting needs. The best checkpoint holds this alone."""

    def __init__(self, spec: AgentSpec, options: Any, rng: np.random.Generator) -> None:
        super().__init__()
        self.automatic_optimization = False  # one Lightning step holds several updates
        self.spec = spec
        self.options = options
        self.rng = rng
        self.bf16 = spec.bf16
        self._metrics: dict[str, list[float]] = defaultdict(lambda: [0.0, 0])  # sum and count

    def prepare(self) -> None:
        """Called once the constructors have made every layer, a subclass's too."""
        self.to(self.spec.device)

    @abstractmethod
    def act(self, observations: np.ndarray) -> np.ndarray:
        """Greedy actions for [envs, time, *frame]. Changes nothing and draws no random number."""

    @abstractmethod
    def explore(
        self, observations: np.ndarray, clock: Clock
    ) -> np.ndarray | tuple[np.ndarray, Extras]:
        """The actions to take while training, alone or with extras."""

    def training_step(self, iteration: Iteration) -> None:
        for batch in iteration.batches:
            self.update(batch, iteration.clock)

    def update(self, batch: Batch, clock: Clock) -> None:
        """Learn from one batch."""
        raise NotImplementedError(f"{type(self).__name__} must define update(batch, clock).")

    def action_values(self, observations: np.ndarray) -> np.ndarray | None:
        """[envs, actions], for the video; None if the agent has no such thing."""
        return None

    def load_network(self, weights: dict[str, Tensor]) -> None:
        """Start from another run's `network`."""
        self.network.load_state_dict(weights)

    def schedules(self, clock: Clock) -> dict[str, float]:
        """The present value of each scheduled setting, for the logs."""
        scheduled = isinstance(getattr(self.options, "optimizer", None), OptimizerOptions)
        return {"lr": self.options.optimizer.scheduled(self.options.lr, clock)} if scheduled else {}

    def unused_settings(self) -> dict[str, str]:
        """Its options that have no effect as the others are set, each with the reason."""
        return {}

    @cached_property
    def optimizer(self) -> torch.optim.Optimizer:
        """Over all trainable parameters, as `options` describe it. Or assign one of your own."""
        trainable = [parameter for parameter in self.parameters() if parameter.requires_grad]
        return self.options.optimizer.build(trainable, self.options.lr)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return self.optimizer

    def transfer_batch_to_device(self, batch: Iteration, *_: Any, **__: Any) -> Iteration:
        return batch  # its batches are sampled onto the device

    @cached_property
    def accelerated(self) -> bool:
        return self.spec.accelerate and is_recordable(self)

    def gradient_step(
        self, objective: Objective, lr: float, parameters: Iterable[nn.Parameter] | None = None
    ) -> GradientStep:
        """A function that takes one step of `optimizer`, for all its parameters or some."""
        options = self.options.optimizer
        return GradientStep(objective, self.optimizer, options, lr, parameters, self.accelerated)

    def on_arrays(self, function: Callable[[Tensor], Tensor]) -> Callable[[np.ndarray], np.ndarray]:
        """`function` as acting needs it: from NumPy to NumPy, with no gradients."""
        function = torch.no_grad()(function)
        fast, device = Tape(function) if self.accelerated else function, self.device
        return lambda array: fast(torch.from_numpy(array).to(device)).cpu().numpy().copy()

    def log(self, name: str, value: Any, *_: Any, **__: Any) -> None:
        """Add a metric to the training log, which gets its mean since the previous row.

        Lightning's own would cost half as much as a small update.
        """
        totals = self._metrics[name]
        totals[0] += value.item() if isinstance(value, Tensor) else float(value)
        totals[1] += 1

    def record(self, **metrics: Any) -> None:
        """`log`, for several at once."""
        for name, value in metrics.items():
            self.log(name, value)

    def take_metrics(self) -> dict[str, float]:
        """The mean of each metric since the previous call."""
        means = {name: total / count for name, (total, count) in self._metrics.items()}
        self._metrics.clear()
        return means

    def training_state(self) -> dict[str, Any]:
        """All that resuming needs."""
        return {
            "weights": self.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "rng": self.rng.bit_generator.state,
            "metrics": dict(self._metrics),
        }

    def load_training_state(self, state: dict[str, Any]) -> None:
        self.load_state_dict(state["weights"])
        # Parameters that the saved optimizer did not have start with no state.
        last, own = state["optimizer"]["param_groups"][-1], self.optimizer.state_dict()
        last["params"] += own["param_groups"][-1]["params"][len(last["params"]) :]
        self.optimizer.load_state_dict(state["optimizer"])
        self.rng.bit_generator.state = state["rng"]
        self._metrics.update(state["metrics"])
