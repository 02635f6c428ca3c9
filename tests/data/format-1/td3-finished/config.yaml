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
  capacity: 150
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
  crop:
    _target_: rlx.preprocess.Crop
    top: 0.5384
    bottom: 0.2
    left: 0.2
    right: 0.2
  noise:
    _target_: rlx.preprocess.SaltAndPepper
    amount: 0
  grey:
    _target_: rlx.preprocess.Grey
  median:
    _target_: rlx.preprocess.Median
    size: 3
  threshold:
    _target_: rlx.preprocess.Threshold
    method: otsu
    level: 127
  resize:
    _target_: rlx.preprocess.Resize
    width: 16
    height: 8
  shrink: null
  difference: null
  stack:
    _target_: rlx.preprocess.Stack
    frames: 1
network:
  _target_: rlx.networks.Cnn
  convolutions:
  - channels: 4
    kernel: 4
    stride: 2
  hidden:
  - 16
  batch_norm: false
  layer_norm: true
reward:
  _target_: rlx.envs.rewards.Reward
  weights:
    alive: 1
    crash: 0
  scale: 1
  clip: null
agent:
  _target_: rlx.agents.td3.TD3
  lr: 0.001
  actor_lr: 0.0003
  batch_size: 16
  gamma: 0.8
  n_step: 1
  warmup: 40
  steps_per_update: 2
  return_scale: null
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
    tau: 0.1
  prioritised: false
  priorities:
    exponent: 0.5
    correction: 0.4
  augment:
    mirror: true
    shift: 0
env:
  _target_: rlx.envs.neon.AnalogNeonEnv
  track: random
  width: 160
