# Mnih et al., 2015: replay, a hard target copy and the Huber loss, with no later addition.
defaults:
  - dqn
  - _self_

loss: huber
optimizer:
  final_lr_fraction: 1
n_step: 1
double: false
dueling: false
munchausen:
  alpha: 0
caution:
  share: 0
augment:
  mirror: false
