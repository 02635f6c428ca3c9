# Fujimoto et al., 2018, for continuous actions. These run from -1 to 1, whatever the env's bounds.
_target_: rlx.agents.td3.TD3

lr: ${tuned.td3_lr}
actor_lr: ${tuned.td3_actor_lr}
batch_size: ${tuned.td3_batch_size}
gamma: ${tuned.td3_gamma}
n_step: ${tuned.td3_n_step}
warmup: ${within_half:${tuned.warmup},${schedule.steps}} # steps, at random, before the first update
steps_per_update: ${tuned.td3_steps_per_update}
return_scale: ${tuned.return_scale}
hidden: [128] # the layers of the actor and of each critic, after the network

# The three changes that make DDPG into TD3.
critics: 2
delay: 2
smoothing:
  deviation: 0.2
  clip: 0.5

optimizer:
  name: adam
  final_lr: 0.02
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
  tau: ${tuned.td3_tau}

prioritised: false
priorities:
  exponent: 0.5
  correction: 0.4
augment:
  mirror: ${tuned.mirror}
  shift: 0
