# Proximal policy optimisation (Schulman et al., 2017), for discrete or continuous actions.
defaults:
  - _self_
  - optional /hparams/ppo@_here_: ${env}

_target_: rlx.agents.ppo.PPO

lr: 1e-3
batch_size: ${product:128,${num_envs}} # the rollout: its steps, summed over the envs
epochs: 4
minibatches: 4
gamma: 0.995
gae_lambda: 0.95
clip_range: 0.2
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
