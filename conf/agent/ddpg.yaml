# Lillicrap et al., 2016: TD3 with its three changes off.
defaults:
  - td3
  - _self_

critics: 1
delay: 1
smoothing:
  deviation: 0
