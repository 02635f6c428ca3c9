"""Stable-Baselines3's settings for Gymnasium's tasks, by algorithm.

`peer.build` says how the settings are read.
"""

from typing import Any

Recipe = dict[str, Any]

# RL Zoo's hyperparams/dqn.yml and hyperparams/ppo.yml.
CARTPOLE: dict[str, Recipe] = {
    "DQN": {
        "envs": 1,
        "steps": 50_000,
        "net_arch": [256, 256],
        "learning_rate": 2.3e-3,
        "batch_size": 64,
        "buffer_size": 100_000,
        "learning_starts": 1000,
        "gamma": 0.99,
        "target_update_interval": 10,
        "train_freq": 256,
        "gradient_steps": 128,
        "exploration_fraction": 0.16,
        "exploration_final_eps": 0.04,
    },
    "PPO": {
        "envs": 8,
        "steps": 100_000,
        "learning_rate": [1e-3, 0],
        "clip_range": [0.2, 0],
        "n_steps": 32,
        "batch_size": 256,
        "n_epochs": 20,
        "gamma": 0.98,
        "gae_lambda": 0.8,
        "ent_coef": 0,
    },
}
ACROBOT: dict[str, Recipe] = {
    "DQN": {
        "envs": 1,
        "steps": 100_000,
        "net_arch": [256, 256],
        "learning_rate": 6.3e-4,
        "batch_size": 128,
        "buffer_size": 50_000,
        "learning_starts": 0,
        "gamma": 0.99,
        "target_update_interval": 250,
        "train_freq": 4,
        "gradient_steps": -1,
        "exploration_fraction": 0.12,
        "exploration_final_eps": 0.1,
    },
    "PPO": {
        "envs": 16,
        "steps": 1_000_000,
        "normalize": True,
        "n_steps": 256,
        "n_epochs": 4,
        "gamma": 0.99,
        "gae_lambda": 0.94,
        "ent_coef": 0,
    },
}
# RL Zoo's hyperparams/td3.yml and hyperparams/ddpg.yml agree.
PENDULUM: Recipe = {
    "envs": 1,
    "steps": 20_000,
    "net_arch": [400, 300],
    "learning_rate": 1e-3,
    "buffer_size": 200_000,
    "learning_starts": 10_000,
    "gamma": 0.98,
    "noise_std": 0.1,
    "train_freq": 1,
    "gradient_steps": 1,
}
