# @package _global_
# The Neon Drive paper's recipe, on the bundled game. docs/recipes.md says where each value is from.
defaults:
  - override /preprocess: paper
  - override /network: paper_cnn
  - override /agent: dqn_classic
  - override /env: neon

env:
  track: fixed
preprocess:
  shrink:
    _target_: rlx.preprocess.Resize
    width: 71
    height: 40

steps: null
episodes: 4000
num_envs: 1
threads: null
replay:
  capacity: 30_000
eval:
  times: 20

agent:
  lr: 1e-3
  batch_size: 128
  gamma: 0.995
  warmup: ${.batch_size}
  steps_per_update: 1
  optimizer:
    name: rmsprop
    clip_value: 1
  epsilon: # 0.9 * exp(-steps / 2000)
    start: 0.9
    end: 0
    length: 2000
    unit: steps
    shape: exponential
    delay: 0
  target:
    every: 5
    unit: episodes
