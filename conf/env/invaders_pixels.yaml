# @package _global_
# The bundled Space Invaders, from the pixels of its field.
defaults:
  - override /preprocess: pixels
  - override /network: small_cnn
  - override /reward: invaders

env:
  _target_: rlx.envs.invaders.Invaders
  observation: pixels

steps: 300_000
num_envs: 16
eval:
  times: 10
  periodic_episodes: 10

tuned:
  lr: 5e-4
  batch_size: 32
  gamma: 0.95
  warmup: 5000
  steps_per_update: 8
  target_every: 200
  loss: huber
  return_scale: null
  action_gap: 0.7
  n_step: 3
  epsilon_end: 0.02
  epsilon_length: 0.1
