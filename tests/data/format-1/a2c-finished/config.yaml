seed: 0
steps: 800
episodes: null
schedule:
  steps: 800
  episodes: null
init_from: null
num_envs: 2
device: auto
precision: auto
threads: 1
replay:
  capacity: 100000
eval:
  episodes: 2
  periodic_episodes: 20
  every: null
  times: 4
  num_envs: 25
  max_steps: 30000
  video_seconds: 0
checkpoint:
  every_seconds: 60
wandb:
  mode: disabled
  project: rlx
  entity: null
  group: null
  name: null
preprocess:
  auto:
    _target_: rlx.preprocess.Auto
    size: 48
    frames: 2
network:
  _target_: rlx.networks.Auto
  convolutions:
  - channels: 16
    kernel: 4
    stride: 2
  - channels: 32
    kernel: 4
    stride: 2
  hidden:
  - 8
reward:
  _target_: rlx.envs.rewards.Reward
  weights:
    reward: 1
  scale: 1
  clip: null
agent:
  _target_: rlx.agents.a2c.A2C
  lr: 0.002
  batch_size: 20
  gamma: 0.99
  n_step: 20
  return_scale: 1
  initial_deviation: 0.5
  loss:
    value_weight: 0.5
    entropy_weight: 0.01
    standardise_advantages: true
  optimizer:
    name: adam
    final_lr: 0.02
    weight_decay: 0
    clip_norm: 0.5
    clip_value: null
env:
  _target_: rlx.envs.gym_task.GymTask
  id: Pendulum-v1
  kwargs:
    max_episode_steps: 20
