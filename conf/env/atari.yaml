# @package _global_
# An Atari game through ale-py (the `atari` extra).
defaults:
  - override /preprocess: stack
  - override /network: nature_cnn
  - override /reward: clipped

env:
  _target_: rlx.envs.atari.Atari
  id: ??? # such as ALE/Pong-v5, or just Pong
  frame_skip: 4
  noop_max: 30
  sticky_actions: 0.25 # as in ALE v5. With the DQN papers' 0, most episodes are copies
  episodic_life: true

steps: 1_000_000
num_envs: 8
threads: null
eval:
  times: 10
  periodic_episodes: 8
  num_envs: 8
