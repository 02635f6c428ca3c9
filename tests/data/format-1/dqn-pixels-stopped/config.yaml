seed: 0
steps: 2400
episodes: null
schedule:
  steps: 2400
  episodes: null
init_from: null
num_envs: 4
device: auto
precision: auto
threads: 1
replay:
  capacity: 300
eval:
  episodes: 2
  periodic_episodes: 20
  every: null
  times: 20
  num_envs: 25
  max_steps: 20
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
  _target_: rlx.agents.dqn.DQN
  lr: 0.005
  batch_size: 32
  gamma: 0.85
  warmup: 300
  steps_per_update: 2
  loss: squared
  return_scale: null
  optimizer:
    name: adam
    final_lr: 0.02
    weight_decay: 0
    clip_norm: null
    clip_value: null
  epsilon:
    start: 1
    end: 0.01
    length: 0.2
    unit: budget
    shape: linear
  target:
    every: 100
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
    alpha: 0.7
    temperature: 0
    clip: null
  caution:
    share: 0.05
    idle_action: 2
  augment:
    mirror: true
    shift: 0
env:
  _target_: rlx.envs.neon.NeonEnv
  track: random
  width: 160
