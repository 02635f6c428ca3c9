# Advantage actor-critic, the synchronous form of A3C (Mnih et al., 2016).
_target_: rlx.agents.a2c.A2C

lr: ${tuned.a2c_lr}
batch_size: ${tuned.a2c_batch_size} # steps, summed over the envs, from one update to the next
gamma: ${tuned.a2c_gamma}
n_step: ${.batch_size} # so each return runs to the end of its rollout
return_scale: ${tuned.return_scale}
initial_deviation: 0.5 # of continuous actions, which run from -1 to 1

loss:
  value_weight: 0.5
  entropy_weight: ${tuned.a2c_entropy}
  standardise_advantages: true

optimizer:
  name: adam
  final_lr: 0.02
  weight_decay: 0
  clip_norm: 0.5
  clip_value: null
