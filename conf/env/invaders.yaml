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
