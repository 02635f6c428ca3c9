# @package _global_
# The Space Invaders blog post's recipe. docs/recipes.md says where each value is from.
defaults:
  - override /network: blog_mlp
  - override /reward: blog
  - override /agent: dqn_classic
  - override /env: invaders

env:
  observation: blog

steps: null
episodes: 2500
num_envs: 1
replay:
  capacity: 10_000

agent:
  lr: 1e-5
  batch_size: 64
  gamma: 0.99
  warmup: ${.batch_size}
  steps_per_update: 1
  loss: squared
  epsilon: # times 0.999 an episode
    start: 1
    end: 0
    length: 999.5 # -1 / ln(0.999)
    unit: episodes
    shape: exponential
    delay: 0
  target:
    every: 5
    unit: episodes
