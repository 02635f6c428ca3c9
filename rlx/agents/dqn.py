"""Deep Q-learning. Every variant is an option of this one module."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import torch
from gymnasium.spaces import flatdim
from torch import Tensor

from rlx.accelerate import recordable
from rlx.agents import dqn_loss
from rlx.agents.agent import Agent, AgentSpec, Batch, ReplayOptions
from rlx.agents.augment import Augment, AugmentOptions
from rlx.agents.optimizer import GradientStep, OptimizerOptions
from rlx.agents.target import TargetNetwork, TargetOptions
from rlx.common.clock import Clock, Schedule
from rlx.common.quantities import Count, Positive
from rlx.errors import RlxError
from rlx.networks.heads import QNetwork, acting_view


@dataclass(frozen=True)
class DQNOptions(ReplayOptions):
    lr: Positive
    optimizer: OptimizerOptions
    loss: Literal["huber", "squared"]
    return_scale: Positive | None
    epsilon: Schedule
    target: TargetOptions
    double: bool
    dueling: bool
    noisy: bool
    quantiles: Count  # 1 is the ordinary head
    munchausen: dqn_loss.Munchausen
    caution: dqn_loss.Caution
    augment: AugmentOptions


@recordable
class DQN(Agent):
    Options = DQNOptions
    options: DQNOptions
    network: QNetwork
    action_kinds = ("discrete",)

    def __init__(self, spec: AgentSpec, options: DQNOptions, rng: np.random.Generator) -> None:
        super().__init__(spec, options, rng)
        self.actions = flatdim(spec.action_space)
        if options.caution.idle_action >= self.actions:
            raise RlxError(
                f"agent.caution.idle_action={options.caution.idle_action} is not an action. "
                f"Use 0 to {self.actions - 1}."
            )
        head = options.quantiles, options.dueling, options.noisy, options.return_scale
        self.network = QNetwork(spec.make_encoder(), self.actions, *head)

    def prepare(self) -> None:
        super().prepare()
        self.target = TargetNetwork(self.network, self.options.target)
        self.augment = Augment(self.options.augment, self)
        greedy, noisy = (acting_view(self.network, noise=noise) for noise in (False, True))
        self._greedy = greedy.forward  # a method, so it is no submodule
        self._values = self.on_arrays(lambda states: greedy(states).mean(2))
        self._noisy_values = self.on_arrays(lambda states: noisy(states).mean(2))

    def update(self, batch: Batch, clock: Clock) -> None:
        self.network.return_scale.fit(batch.returns, self.network, self.target.network)
        self.target.update(clock)
        loss, (errors,) = self.optimize(clock, self.augment(batch))
        if batch.prioritise is not None:
            batch.prioritise(errors.mean(1).abs())
        self.log("loss", loss)

    @cached_property
    def optimize(self) -> GradientStep:
        return self.gradient_step(self.objective, self.options.lr)

    def objective(self, batch: Batch) -> tuple[Tensor, Tensor]:
        losses, errors = self.losses(batch)
        return batch.mean(losses), errors

    def losses(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each sample's loss [batch] and temporal-difference errors [batch, quantiles]."""
        options, munchausen = self.options, self.options.munchausen
        states, next_states = batch.states.chunk(2)
        with torch.no_grad():
            returns = self.network.return_scale(batch.returns)
            if munchausen.alpha:
                values, next_values = self.target(batch.states, self.bf16).chunk(2)
                returns = returns + dqn_loss.munchausen_bonus(values, batch.actions, munchausen)
            else:
                next_values = self.target(next_states, self.bf16)
            chooser = self._greedy(next_states, self.bf16) if options.double else next_values
            temperature = munchausen.temperature if munchausen.alpha else 0
            future = dqn_loss.next_value(next_values, chooser, temperature)
            if options.caution.share:
                future = future.lerp(
                    next_values[:, options.caution.idle_action], options.caution.share
                )
            target = dqn_loss.td_target(returns, batch.discounts, future)
        predicted = dqn_loss.pick(self.network(states, self.bf16), batch.actions)
        return dqn_loss.td_loss(predicted, target, options.loss), target - predicted.detach()

    def action_values(self, observations: np.ndarray, *, noise: bool = False) -> np.ndarray:
        return (self._noisy_values if noise else self._values)(observations)

    def act(self, observations: np.ndarray) -> np.ndarray:
        return self.action_values(observations).argmax(1)

    def explore(self, observations: np.ndarray, clock: Clock) -> np.ndarray:
        """Epsilon-greedy, through the noisy layers if there are any."""
        chance, choice = self.rng.random((2, len(observations)))
        actions = (choice * self.actions).astype(np.int64)
        greedy = chance >= self.options.epsilon(clock)
        if greedy.any():
            np.copyto(actions, self.action_values(observations, noise=True).argmax(1), where=greedy)
        return actions

    def load_network(self, weights: dict[str, Tensor]) -> None:
        super().load_network(weights)
        self.target.copy_online()

    def unused_settings(self) -> dict[str, str]:
        options = self.options
        unused = {f"epsilon.{k}": why for k, why in options.epsilon.unused_settings().items()}
        if not options.munchausen.alpha:
            names = "munchausen.temperature", "munchausen.clip"
            unused |= dict.fromkeys(names, "agent.munchausen.alpha is 0")
        if not options.caution.share:
            unused["caution.idle_action"] = "agent.caution.share is 0"
        return unused

    def schedules(self, clock: Clock) -> dict[str, float]:
        return {"epsilon": self.options.epsilon(clock)} | super().schedules(clock)
