seed: 0
steps: 20000
episodes: null
schedule:
  steps: 20000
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
  noise:
    _target_: rlx.preprocess.SaltAndPepper
    amount: 0
  grey:
    _target_: rlx.preprocess.Grey
  resize:
    _target_: rlx.preprocess.Resize
    width: 70
    height: 50
  stack:
    _target_: rlx.preprocess.Stack
    frames: 2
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
  gamma: 0.9
  warmup: 500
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
    end: 0.002
    length: 0.05
    unit: budget
    shape: linear
  target:
    every: 100
    unit: updates
    tau: 1
  n_step: 3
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
    idle_action: 0
  augment:
    mirror: false
    shift: 0
env:
  _target_: rlx.envs.screen.ScreenEnv
  window:
    title: toy racer
    size:
    - 200
    - 100
  controls:
    actions:
    - null
    - a
    - left
    - x
    - c
    - left+a
    hold:
    - left
    rate: 10
  game_over:
    reference: iVBORw0KGgoAAAANSUhEUgAAAEAAAAAIEAAAAAA8mXpAAAAAGUlEQVQ4y2NgoDEQ4WMYBaNgFBAARgNrPQCY9gBVESMTEQAAAABJRU5ErkJggg==
    region:
    - 0
    - 0
    - 1
    - 1
  restart:
    keys:
    - enter
    timeout: 20
  safety:
    countdown: 0
