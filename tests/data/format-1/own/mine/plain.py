from dataclasses import dataclass

import numpy as np
import torch

from rlx.agents.agent import Agent, ReplayOptions


@dataclass(frozen=True)
class PlainOptions(ReplayOptions):
    lr: float
    epsilon: float


class Plain(Agent):
    Options = PlainOptions
    action_kinds = ("discrete",)

    def __init__(self, task, options, rng):
        super().__init__(task, options, rng)
        self.actions = int(task.action_space.n)
        encoder = task.make_encoder()
        self.network = torch.nn.Sequential(encoder, torch.nn.Linear(encoder.features, self.actions))
        self.to(task.device)
        self.optimizer = torch.optim.Adam(self.network.parameters(), options.lr)

    @torch.no_grad()
    def act(self, observations):  # NumPy [envs, time, *frame] -> [envs]
        values = self.network.eval()(torch.as_tensor(observations, device=self.device))
        return values.argmax(1).cpu().numpy()

    def explore(self, observations, clock):
        by_chance = self.rng.random(len(observations)) < self.options.epsilon
        drawn = self.rng.integers(self.actions, size=len(observations))
        return np.where(by_chance, drawn, self.act(observations))

    def training_step(self, turn):
        for batch in turn.batches:  # the envs play on between these
            values, next_values = self.network.train()(batch.states).chunk(2)
            target = batch.returns + batch.discounts * next_values.amax(1).detach()
            loss = batch.mean((values.gather(1, batch.actions[:, None])[:, 0] - target) ** 2)
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()
            self.record(loss=loss.item())
