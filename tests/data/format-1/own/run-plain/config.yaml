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
    reward: 0
    caught: 1
    missed: -1
  scale: 1
  clip: null
agent:
  _target_: plain.Plain
  lr: 0.001
  epsilon: 0.2
  batch_size: 16
  gamma: 0.5
  n_step: 1
  warmup: 40
  steps_per_update: 2
  prioritised: false
  priorities:
    exponent: 0.5
    correction: 0.4
env:
  _target_: catch.Catch
  size: 7
