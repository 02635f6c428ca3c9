# The recommended mix. These values suit an env that rlx knows nothing about; those that it
# knows have their own in hparams/dqn/.
defaults:
  - _self_
  - optional /hparams/dqn@_here_: ${env}

_target_: rlx.agents.dqn.DQN

lr: 1e-3
batch_size: 128
gamma: 0.995
warmup: ${within_half:1000,${schedule.steps}} # steps before the first update
steps_per_update: 8
loss: squared # huber or squared
return_scale: ${oc.select:reward.scale,1} # normalises returns, then scales them; null does neither

optimizer:
  name: adam # or rmsprop, or sgd
  final_lr_fraction: 0.02 # the share of lr that is left at the end of the budget
  weight_decay: 0
  clip_norm: null
  clip_value: null

epsilon:
  start: ${if_set:${init_from},${.end},1} # a trained policy need not start by playing at random
  end: 0.1 # with less, a lander that has learnt to hover may never try the ground
  length: 0.05
  unit: budget # or steps, or episodes
  shape: linear # or exponential
  delay: ${..warmup} # steps at `start`: before its first update, the network knows nothing

target:
  every: 25
  unit: updates # or steps, or episodes
  tau: 1 # below 1, a soft update

n_step: 5
double: false
dueling: true
noisy: false
quantiles: 1 # more than 1 is the distributional head
prioritised: false
priorities:
  exponent: 0.5
  correction: 0.4
munchausen:
  alpha: 0.8 # 0 turns it off
  temperature: 0 # 0 is advantage learning; the Munchausen paper has 0.03, alpha 0.9 and clip 1
  clip: null
caution: # plans for keys that come too late
  share: 0
  idle_action: 0
augment:
  mirror: false
  shift: 0
