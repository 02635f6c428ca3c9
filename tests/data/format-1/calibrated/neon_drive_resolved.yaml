seed: 0
steps: 4500
episodes: null
schedule:
  steps: 4500
  episodes: null
init_from: null
num_envs: 1
device: auto
precision: auto
threads: 1
replay:
  capacity: 50000
eval:
  episodes: 10
  periodic_episodes: 2
  every: null
  times: 1
  num_envs: 25
  max_steps: 30000
  video_seconds: 10
checkpoint:
  every_seconds: 60
wandb:
  mode: offline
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
    method: triangle
    level: 127
  resize:
    _target_: rlx.preprocess.Resize
    width: 48
    height: 24
  shrink: null
  difference: null
  stack:
    _target_: rlx.preprocess.Stack
    frames: 1
network:
  _target_: rlx.networks.Cnn
  convolutions:
  - channels: 16
    kernel: 6
    stride: 3
  - channels: 32
    kernel: 3
    stride: 2
  hidden:
  - 128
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
  lr: 0.001
  batch_size: 32
  gamma: 0.85
  warmup: 300
  steps_per_update: 0.5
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
    share: 0
    idle_action: 2
  augment:
    mirror: true
    shift: 0
env:
  _target_: rlx.envs.screen.ScreenEnv
  description: Neon Drive, the commercial game, through the screen and the keyboard
  window:
    title: Neon Drive
    size:
    - 1920
    - 1080
  controls:
    actions:
    - a
    - d
    - null
    mirrored_actions:
    - 1
    - 0
    - 2
    rate: 3
  game_over:
    detector: histogram
    reference: iVBORw0KGgoAAAANSUhEUgAAAEAAAAAIEAAAAAA8mXpAAAAAGUlEQVQ4y2NgoDEQ4WMYBaNgFBAARgNrPQCY9gBVESMTEQAAAABJRU5ErkJggg==
    region:
    - 0
    - 0
    - 1
    - 1
  restart:
    keys:
    - enter
    wait_before: 0.4
    wait_after: 3.5
  episode:
    reward_after: 2
