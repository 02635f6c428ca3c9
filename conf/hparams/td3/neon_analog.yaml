defaults: [neon, _self_]

batch_size: 64
gamma: 0.8
n_step: 1
target:
  tau: 0.1
