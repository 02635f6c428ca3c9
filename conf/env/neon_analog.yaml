# @package _global_
# Neon with one continuous steering action, from pixels.
defaults:
  - neon
  - _self_
  - override /agent: td3

env:
  _target_: rlx.envs.neon.AnalogNeonEnv

tuned:
  td3_batch_size: 64
  td3_gamma: 0.8
  td3_n_step: 1
  td3_tau: 0.1
