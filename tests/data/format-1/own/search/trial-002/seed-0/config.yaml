seed: 0
steps: 1000
episodes: null
schedule:
  steps: 1000
  episodes: null
init_from: null
num_envs: 8
device: auto
precision: auto
threads: 1
replay:
  capacity: 10587
eval:
  episodes: 2
  periodic_episodes: 20
  every: null
  times: 2
  num_envs: 25
  max_steps: 30000
  video_seconds: 0
checkpoint:
  every_seconds: 60
wandb:
  mode: disabled
  project: rlx
  entity: null
  group: catch-8d6dec87
  name: trial-002 reward=0.0783 missed=-2.04 agent.lr=0.0018 replay.capacity=10587
    reward.scale=6.9 seed=0
preprocess:
  offset:
    _target_: catch.Offset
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
    reward: 0.07833169081607871
    caught: 1
    missed: -2.0409385843274856
  scale: 6.90319571823593
  clip: null
agent:
  _target_: rlx.agents.dqn.DQN
  lr: 0.0018029388114448781
  batch_size: 8
  gamma: 0.5
  warmup: 600
  steps_per_update: 2
  loss: squared
  return_scale: 6.90319571823593
  optimizer:
    name: adam
    final_lr: 0.02
    weight_decay: 0
    clip_norm: null
    clip_value: null
  epsilon:
    start: 1
    end: 0.1
    length: 0.05
    unit: budget
    shape: linear
  target:
    every: 25
    unit: updates
    tau: 1
  n_step: 1
  double: false
  dueling: true
  noisy: false
  quantiles: 1
  prioritised: false
  priorities:
    exponent: 0.5
    correction: 0.4
  munchausen:
    alpha: 0.8
    temperature: 0
    clip: null
  caution:
    share: 0
    idle_action: 0
  augment:
    mirror: false
    shift: 0
env:
  _target_: catch.Catch
  size: 7
