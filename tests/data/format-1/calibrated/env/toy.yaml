# @package _global_
defaults:
- /live_game
env:
  _target_: rlx.envs.screen.ScreenEnv
  window:
    title: toy racer
    size:
    - 200
    - 100
  controls:
    actions:
    - null
    - a
    - left
    - x
    - c
    - left+a
    hold:
    - left
    rate: 10
  game_over:
    reference: null
  restart:
    keys:
    - enter
    timeout: 20
  safety:
    countdown: 0
