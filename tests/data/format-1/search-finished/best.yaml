defaults:
- config
- override env: gym
- override agent: dqn
- override reward: native
- override network: auto
- override preprocess: auto
- _self_
env:
  id: CartPole-v1
network:
  hidden:
  - 16
steps: 200
agent:
  batch_size: 8
  lr: 0.0007592967497047812
eval:
  episodes: 2
  times: 2
  video_seconds: 0
wandb:
  mode: disabled
replay:
  capacity: 114327
reward:
  scale: 4.927393318295796
