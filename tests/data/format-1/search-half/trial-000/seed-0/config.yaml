seed: 0
steps: 300
episodes: null
schedule:
  steps: 300
  episodes: null
init_from: null
num_envs: 8
device: auto
precision: auto
threads: 1
replay:
  capacity: 114327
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
  group: gym-94d00567
  name: trial-000 agent.lr=0.000759 replay.capacity=114327 reward.scale=4.93 agent=dueling_dqn
    agent.n_step=3 agent.batch_size=16 seed=0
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
  scale: 4.927393318295796
  clip: null
agent:
  _target_: rlx.agents.dqn.DQN
  lr: 0.0007592967497047812
  batch_size: 16
  gamma: 0.995
  warmup: 150
  steps_per_update: 4
  loss: huber
  return_scale: 4.927393318295796
  optimizer:
    name: adam
    final_lr: 1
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
  n_step: 3
  double: true
  dueling: true
  noisy: false
  quantiles: 1
  prioritised: false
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
