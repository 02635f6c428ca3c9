# Fujimoto et al., 2018, for continuous actions. These run from -1 to 1, whatever the env's bounds.
defaults:
  - _self_
  - optional /hparams/td3@_here_: ${env}

_target_: rlx.agents.td3.TD3

lr: 1e-3
actor_lr: 3e-4
batch_size: 128
gamma: 0.99
n_step: 3
warmup: ${within_half:1000,${schedule.steps}} # steps, at random, before the first update
steps_per_update: 2
return_scale: ${oc.select:reward.scale,1}
hidden: [128] # the layers of the actor and of each critic, after the network

# The three changes that make DDPG into TD3.
critics: 2
delay: 2
smoothing:
  deviation: 0.2
  clip: 0.5

optimizer:
  name: adam
  final_lr_fraction: 0.02
  weight_decay: 0
  clip_norm: null
  clip_value: null

noise:
  start: ${if_set:${init_from},${.end},0.5}
  end: 0.2
  length: 0.3
  unit: budget
  shape: linear
  delay: ${..warmup}

target:
  every: ${..delay}
  unit: updates
  tau: 0.02

prioritised: false
priorities:
  exponent: 0.5
  correction: 0.4
augment:
  mirror: false
  shift: 0
