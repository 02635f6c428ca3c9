seed: 0
steps: 200
episodes: null
schedule:
  steps: 200
  episodes: null
init_from: null
num_envs: 8
device: auto
precision: auto
threads: 1
replay:
  capacity: 11965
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
  group: gym-6f667bb9
  name: trial-001 agent.lr=4.03e-05 replay.capacity=11965 reward.scale=3.91 seed=0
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
  scale: 3.908085656149246
  clip: null
agent:
  _target_: rlx.agents.dqn.DQN
  lr: 4.034591269136909e-05
  batch_size: 8
  gamma: 0.995
  warmup: 100
  steps_per_update: 8
  loss: squared
  return_scale: 3.908085656149246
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
  n_step: 5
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
  _target_: rlx.envs.gym_task.GymTask
  id: CartPole-v1
  kwargs: {}
