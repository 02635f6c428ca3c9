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
