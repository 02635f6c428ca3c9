# @package _global_
defaults:
  - override /preprocess: offset

env:
  _target_: catch.Catch
  size: 7
steps: 5000
reward:
  weights: { reward: 0, caught: 1, missed: -1 }
tuned:
  gamma: 0.5
  n_step: 1
  steps_per_update: 2
