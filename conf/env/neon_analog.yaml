# @package _global_
# Neon with one continuous steering action, from pixels.
defaults:
  - neon
  - _self_
  - override /agent: td3

env:
  _target_: rlx.envs.neon.AnalogNeonEnv
