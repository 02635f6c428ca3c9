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
  - 16
reward:
  _target_: rlx.envs.rewards.Reward
  weights:
    reward: 1
  scale: 1
  clip: null
agent:
  _target_: rlx.agents.dqn.DQN
  lr: 0.001
  batch_size: 16
  gamma: 0.995
  warmup: 40
  steps_per_update: 2
  loss: huber
  return_scale: 1
  optimizer:
    name: adam
    final_lr: 1
    weight_decay: 0
    clip_norm: null
    clip_value: null
  epsilon:
    start: 0
    end: 0
    length: 0.05
    unit: budget
    shape: linear
  target:
    every: 25
    unit: updates
    tau: 1
  n_step: 3
  double: true
  dueling: true
  noisy: true
  quantiles: 4
  prioritised: true
  priorities:
    exponent: 0.5
    correction: 0.4
  munchausen:
    alpha: 0
    temperature: 0
    clip: null
  caution:
    share: 0
    idle_action: 0
  augment:
    mirror: false
    shift: 0
env:
  _target_: rlx.envs.gym_task.GymTask
  id: CartPole-v1
  kwargs: {}
