# @package _global_
# What every live game needs. An env lists it after any env that it builds on.
env: null # drops that env's keys, which Hydra would merge with the new ones
num_envs: 1
eval:
  episodes: 10
  periodic_episodes: 2
  times: 1
  max_steps: 30_000
