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
  capacity: 56265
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
  name: trial-001 reward=-0.596 missed=-2.13 agent.lr=0.00244 replay.capacity=56265
    reward.scale=0.115 seed=0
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
    reward: -0.596133637083879
    caught: 1
    missed: -2.1287638967864546
  scale: 0.11454857157095184
  clip: null
agent:
  _target_: rlx.agents.dqn.DQN
  lr: 0.002443127379802094
  batch_size: 8
  gamma: 0.5
  warmup: 600
  steps_per_update: 2
  loss: squared
  return_scale: 0.11454857157095184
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
