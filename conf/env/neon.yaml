# @package _global_
# The bundled stand-in for Neon Drive, in process, from pixels.
defaults:
  - override /preprocess: road
  - override /network: small_cnn
  - override /reward: survival

env:
  _target_: rlx.envs.neon.NeonEnv
  track: random # or fixed
  width: 640 # frames are 16:9

steps: 20_000
num_envs: 8
replay:
  capacity: 50_000
eval:
  times: 5
