# Advantage actor-critic, the synchronous form of A3C (Mnih et al., 2016).
defaults:
  - _self_
  - optional /hparams/a2c@_here_: ${env}

_target_: rlx.agents.a2c.A2C

lr: 2e-3
batch_size: 128 # steps, summed over the envs, from one update to the next
gamma: 0.99
n_step: ${.batch_size} # so each return runs to the end of its rollout
return_scale: ${oc.select:reward.scale,1}
initial_deviation: 0.5 # of continuous actions, which run from -1 to 1

loss:
  value_weight: 0.5
  entropy_weight: 0.01
  standardise_advantages: true

optimizer:
  name: adam
  final_lr_fraction: 0.02
  weight_decay: 0
  clip_norm: 0.5
  clip_value: null
