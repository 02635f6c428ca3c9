"""Stable-Baselines3's settings for each task. A name's first word is the algorithm.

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

# The best of peer_tuning.csv, on seeds that the benchmark does not use.
NEON: dict[str, Recipe] = {
    "DQN": {
        "envs": 16,
        "steps": 6000,
        "hidden": [64, 64],
        "fused": True,
        "learning_rate": [0.0015, 2e-05],
        "batch_size": 64,
        "gamma": 0.82,
        "buffer_size": 50000,
        "learning_starts": 64,
        "train_freq": 1,
        "gradient_steps": 4,
        "target_update_interval": 64,
        "exploration_fraction": 0.12,
        "exploration_final_eps": 0.01,
    },
    "PPO": {
        "envs": 16,
        "steps": 30000,
        "hidden": [128],
        "convolutions": [[16, 4, 4], [32, 3, 2]],
        "fused": True,
        "learning_rate": [0.0015, 2e-05],
        "n_steps": 32,
        "batch_size": 64,
        "n_epochs": 4,
        "gamma": 0.8,
        "gae_lambda": 0.8,
        "ent_coef": 0.01,
        "bf16": True,
    },
}
INVADERS: dict[str, Recipe] = {
    "DQN": {
        "envs": 128,
        "steps": 100000,
        "hidden": [64],
        "fused": True,
        "learning_rate": [0.02, 2e-05],
        "batch_size": 256,
        "gamma": 0.9,
        "n_steps": 8,
        "buffer_size": 100000,
        "learning_starts": 1024,
        "train_freq": 2,
        "gradient_steps": 1,
        "target_update_interval": 1280,
        "exploration_fraction": 0.1,
        "exploration_final_eps": 0.01,
    },
    "PPO (linear)": {
        "envs": 128,
        "steps": 200000,
        "net_arch": [],
        "fused": True,
        "learning_rate": 0.03,
        "n_steps": 16,
        "batch_size": 512,
        "n_epochs": 2,
        "gamma": 0.9,
        "gae_lambda": 0.8,
        "ent_coef": 0.0,
    },
}
INVADERS["DQN (linear)"] = {
    key: value for key, value in INVADERS["DQN"].items() if key != "hidden"
} | {"net_arch": []}
