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

tuned:
  lr: 1e-3
  batch_size: 32
  gamma: 0.85
  n_step: 1
  warmup: 300
  steps_per_update: 1
  target_every: 100
  loss: squared # Huber would take rare crashes for outliers
  return_scale: null
  epsilon_end: 0.01
  epsilon_length: 0.2
  action_gap: 0.7
  caution: 0.05 # so that the policy also works in a window, where keys take time
  idle_action: 2
  mirror: true
  a2c_lr: 1e-3
  a2c_batch_size: 32
  a2c_gamma: 0.8
  a2c_entropy: 0.05
