seed: 0
steps: 50
episodes: null
schedule:
  steps: 50
  episodes: null
init_from: null
num_envs: 1
device: auto
precision: auto
threads: 1
replay:
  capacity: 200
eval:
  episodes: 1
  periodic_episodes: 2
  every: 30
  times: 1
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
  noise:
    _target_: rlx.preprocess.SaltAndPepper
    amount: 0
  grey:
    _target_: rlx.preprocess.Grey
  resize:
    _target_: rlx.preprocess.Resize
    width: 16
    height: 8
  stack:
    _target_: rlx.preprocess.Stack
    frames: 2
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
  lr: 0.001
  batch_size: 8
  gamma: 0.9
  warmup: 8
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
