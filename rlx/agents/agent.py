"""What the rest of rlx asks of an agent, and what it gives one."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from gymnasium.spaces import Box, Space
from lightning.pytorch import LightningModule
from torch import Tensor, nn

from rlx.agents.descent import Descent, Objective
from rlx.agents.optimizer import OptimizerOptions
from rlx.agents.tape import Tape, can_tape
from rlx.agents.target import TargetNetwork
from rlx.clock import Clock
from rlx.envs.spaces import ActionKind
from rlx.errors import RlxError
from rlx.networks import Encoder
from rlx.replay.feeding import Feeding, ReplayOptions, RolloutOptions

__all__ = ["Agent", "Batch", "ReplayOptions", "RolloutOptions", "Task", "Turn"]


@dataclass(frozen=True)
class Task:
    """The env and its preprocessing, as far as an agent needs to know them."""

    observation_space: Box  # after the chain: [time, *frame]
    action_space: Space[Any]
    make_encoder: Callable[[], Encoder]
    mirrored_actions: Callable[[], tuple[int, ...] | None]
    """Raises where mirroring would be wrong. None if the agent is only going to play."""
    device: torch.device
    bf16: bool = False  # whether to learn with the encoder in bfloat16; acting never does


class Batch(NamedTuple):
    states: Tensor  # [2 * batch, time, *frame]: all the states, then all the next states
    actions: Tensor  # [batch, *action]
    returns: Tensor  # [batch]: the discounted rewards of up to n steps
    discounts: Tensor  # [batch]: the weight of the next state's value; 0 after a real ending
    weights: Tensor | None = None  # [batch], from a prioritised replay
    prioritise: Callable[[Tensor], None] | None = None  # takes each sample's error

    def mean(self, losses: Tensor) -> Tensor:
        """Of each sample's loss, with the bias of a prioritised draw undone."""
        return (losses if self.weights is None else losses * self.weights).mean()

    @property
    def tensors(self) -> tuple[Any, ...]:
        """What an objective takes. `Batch(*tensors)` names them again."""
        return self[:-1]


class Turn(NamedTuple):
    """One Lightning step: the envs have just moved, and these updates are now due."""

    clock: Clock
    batches: Iterable[Batch]


class Agent(LightningModule, ABC):
    """Base of the `agent` group. The agent's YAML fills the dataclass that `Options` names."""

    Options: ClassVar[type[Feeding]]
    action_kinds: ClassVar[tuple[ActionKind, ...] | None] = None
    """The actions that it can take. With None, it gets any Box as it is, and checks it itself."""
    values_name: ClassVar[str] = "Q-values"
    """What `action_values` gives."""
    metrics: ClassVar[tuple[str, ...]] = ("loss",)
    """The names that it passes to `record`."""
    network: nn.Module
    """All that greedy acting needs. The best checkpoint holds this alone."""
    optimizer: torch.optim.Optimizer

    def __init__(self, task: Task, options: Feeding, rng: np.random.Generator) -> None:
        super().__init__()
        self.automatic_optimization = False  # one Lightning step holds several updates
        self.options = options
        self.rng = rng
        self.bf16 = task.bf16
        self._totals: dict[str, float] = defaultdict(float)
        self._recorded = 0

    @abstractmethod
    def act(self, observations: np.ndarray) -> np.ndarray:
        """Greedy actions. Changes nothing and draws no random number."""

    @abstractmethod
    def explore(self, observations: np.ndarray, clock: Clock) -> np.ndarray:
        """The actions to take while training."""

    @abstractmethod
    def training_step(self, turn: Turn) -> None:
        """Learn from each of the turn's batches."""

    def action_values(self, observations: np.ndarray) -> np.ndarray | None:
        """[batch, actions], for the video; None if the agent has no such thing."""
        return None

    def adopt(self, weights: dict[str, Tensor]) -> None:
        """Start from another run's `network`."""
        self.network.load_state_dict(weights)
        for child in self.children():
            if isinstance(child, TargetNetwork):
                child.catch_up()

    def fit_return_scale(self, returns: Tensor) -> float:
        """Keep `network.return_scale` fit for these returns, and the learned values in its units.

        This is PopArt's rescaling (van Hasselt et al., 2016). Gives the ratio that it applied.
        """
        network: Any = self.network
        if (ratio := network.return_scale.fit(returns)) != 1:
            targets = [self.target.network] if hasattr(self, "target") else []  # type: ignore[union-attr]
            with torch.no_grad():
                for each in (network, *targets):
                    for weights in each.value_weights():
                        weights.mul_(ratio)
            for target in targets:
                target.return_scale.factor.copy_(network.return_scale.factor)
        return ratio

    def unused_settings(self) -> dict[str, str]:
        """Its settings that have no effect as the others are set, each with the reason."""
        return {}

    def schedules(self, clock: Clock) -> dict[str, float]:
        """The present value of each scheduled setting, for the logs."""
        return {}

    def descent(
        self,
        objective: Objective,
        lr: float,
        options: OptimizerOptions,
        parameters: Iterable[nn.Parameter] | None = None,
    ) -> Descent:
        """A step of `optimizer` on `objective`, for all its parameters or some.

        Make it on first use: a subclass may add layers, or bring an optimizer of its own.
        """
        group, *others = self.optimizer.param_groups
        if others:
            raise RlxError(
                f"{type(self).__name__}'s optimizer has {1 + len(others)} parameter groups. Give "
                "it one, and make a `descent` for each part that needs its own learning rate."
            )
        moved = group["params"] if parameters is None else parameters
        return Descent(objective, moved, lr, self.optimizer, options, can_tape(self))

    def on_arrays(self, function: Callable[[Tensor], Tensor]) -> Callable[[np.ndarray], np.ndarray]:
        """`function` as acting needs it: from NumPy to NumPy, with no gradients."""
        function = torch.no_grad()(function)
        fast, device = Tape(function) if can_tape(self) else function, self.device
        return lambda array: fast(torch.from_numpy(array).to(device)).cpu().numpy().copy()

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return self.optimizer

    def transfer_batch_to_device(self, batch: Turn, *_: Any, **__: Any) -> Turn:
        return batch  # its batches are sampled onto the device

    def record(self, **metrics: float) -> None:
        """Note an update's metrics. `self.log` would cost half as much as a small update."""
        self._recorded += 1
        for name, value in metrics.items():
            self._totals[name] += value

    def take_metrics(self) -> dict[str, float]:
        """The mean of each metric since the previous call."""
        means = {name: total / self._recorded for name, total in self._totals.items()}
        self._totals.clear()
        self._recorded = 0
        return means

    def training_state(self) -> dict[str, Any]:
        """All that resuming needs."""
        return {
            "weights": self.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "rng": self.rng.bit_generator.state,
            "metrics": (dict(self._totals), self._recorded),
        }

    def load_training_state(self, state: dict[str, Any]) -> None:
        self.load_state_dict(state["weights"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.rng.bit_generator.state = state["rng"]
        totals, self._recorded = state["metrics"]
        self._totals = defaultdict(float, totals)
