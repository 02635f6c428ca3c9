# @package _global_
# A recipe for a live game, where steps are dear and updates are cheap. List it in `defaults`.
defaults:
  - live
  - override /preprocess: pixels
  - override /network: small_cnn
  - override /reward: survival

steps: 20_000
replay:
  capacity: 50_000
