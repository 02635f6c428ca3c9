seed: 0
steps: 400
episodes: null
schedule:
  steps: 400
  episodes: null
init_from: null
num_envs: 2
device: auto
precision: auto
threads: 1
replay:
  capacity: 250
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
  _target_: rlx.agents.td3.TD3
  lr: 0.001
  actor_lr: 0.0003
  batch_size: 16
  gamma: 0.99
  n_step: 3
  warmup: 40
  steps_per_update: 2
  return_scale: 1
  hidden:
  - 8
  critics: 2
  delay: 2
  smoothing:
    deviation: 0.2
    clip: 0.5
  optimizer:
    name: adam
    final_lr: 0.02
    weight_decay: 0
    clip_norm: null
    clip_value: null
  noise:
    start: 0.5
    end: 0.2
    length: 0.3
    unit: budget
    shape: linear
  target:
    every: 2
    unit: updates
    tau: 0.02
  prioritised: false
  priorities:
    exponent: 0.5
    correction: 0.4
  augment:
    mirror: false
    shift: 0
env:
  _target_: rlx.envs.gym_task.GymTask
  id: Pendulum-v1
  kwargs:
    max_episode_steps: 20
