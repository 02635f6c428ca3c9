# @package _global_
# The bundled Space Invaders, from features.
defaults:
  - override /preprocess: none
  - override /network: mlp
  - override /reward: invaders

env:
  _target_: rlx.envs.invaders.Invaders
  observation: egocentric # or blog
  own_lasers: 3 # how many lasers the blog's features track
  enemy_lasers: 6

steps: 3_000_000
num_envs: 64
replay:
  capacity: 300_000
eval:
  times: 10
  num_envs: 100

tuned:
  lr: 1e-3
  batch_size: 256
  gamma: 0.95
  n_step: 3
  warmup: 5000
  steps_per_update: 64
  target_every: 100
  loss: huber
  return_scale: null
  epsilon_end: 0.01
  epsilon_length: 0.1
  action_gap: 0.8
  a2c_batch_size: 512
  a2c_gamma: 0.95
