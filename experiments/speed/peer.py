"""Trains Stable-Baselines3 under a referee."""

from contextlib import closing, suppress
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
import stable_baselines3
import torch
from gymnasium.spaces import Box
from referees import Decided, Referee
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecNormalize
from torch import Tensor, nn
from vec_env import BatchVecEnv

from rlx.config import build_env
from rlx.config.settings import Settings
from rlx.envs.gym_task import GymTask


class Features(BaseFeaturesExtractor):
    """The kind of MLP that rlx uses, with layer norm."""

    def __init__(self, space: Box, hidden: list[int]) -> None:
        super().__init__(space, hidden[-1])
        self.dense, inputs = nn.Sequential(), gym.spaces.flatdim(space)
        for width in hidden:
            self.dense.extend([nn.Linear(inputs, width), nn.LayerNorm(width), nn.ReLU(True)])
            inputs = width

    def forward(self, observations: Tensor) -> Tensor:
        return self.dense(observations.flatten(1))


def _make_env(settings: Settings, copies: int) -> VecEnv:
    """Whichever steps faster: a Gymnasium task has no use for rlx's chain."""
    if build_env.env_class(settings)[0] is GymTask:
        make = partial(gym.make, settings.env["id"], disable_env_checker=True)
        return DummyVecEnv([make] * copies)
    return BatchVecEnv(settings, copies)


def build(settings: Settings, recipe: dict[str, Any]) -> BaseAlgorithm:
    """`recipe` holds the algorithm's own arguments, and the keys that are popped here.

    A pair [start, end] as learning rate or clip range is a linear schedule.
    """
    given = dict(recipe)
    given.pop("steps", None)
    algorithm = getattr(stable_baselines3, given.pop("algorithm"))
    env = _make_env(settings, given.pop("envs"))
    if given.pop("normalize", False):
        env = VecNormalize(env, gamma=given["gamma"])
    policy = {"net_arch": given.pop("net_arch")} if "net_arch" in given else {}
    if given.pop("fused", False):
        policy["optimizer_kwargs"] = {"fused": True}
    if "hidden" in given:
        policy["features_extractor_class"] = Features
        policy["features_extractor_kwargs"] = {"hidden": given.pop("hidden")}
        policy.setdefault("net_arch", [])
    if "noise_std" in given:
        zeros = np.zeros(env.action_space.shape)
        given["action_noise"] = NormalActionNoise(zeros, zeros + given.pop("noise_std"))
    for key in ("learning_rate", "clip_range"):
        if isinstance(given.get(key), list):
            given[key] = LinearSchedule(*given[key], end_fraction=1)
    kind = given.pop("policy", "MlpPolicy")
    return algorithm(kind, env, policy_kwargs=policy, seed=settings.seed, device="cpu", **given)


class _Reporter(BaseCallback):
    def __init__(self, referee: Referee) -> None:
        super().__init__()
        self.referee = referee

    def _on_training_start(self) -> None:
        self.referee.begin()

    def _on_step(self) -> bool:
        self.referee.check(self.num_timesteps, self.model._n_updates, self._act)
        return True

    @torch.inference_mode()
    def _act(self, observations: np.ndarray) -> np.ndarray:
        observations = observations.reshape(-1, *self.model.observation_space.shape)
        if (normalizer := self.model.get_vec_normalize_env()) is not None:
            observations = normalizer.normalize_obs(observations)
        return self.model.policy._predict(torch.as_tensor(observations), True).numpy()


def train(settings: Settings, recipe: dict[str, Any], referee: Referee) -> None:
    torch.distributions.Distribution.set_default_validate_args(False)  # speeds PPO up
    model = build(settings, recipe)
    with closing(model.env), suppress(Decided):
        model.learn(recipe["steps"], _Reporter(referee), log_interval=None)
