defaults: [live, _self_]

lr: 1e-3
batch_size: 32
gamma: 0.9
n_step: 3
warmup: ${within_half:500,${schedule.steps}}
loss: squared # Huber would take rare crashes for outliers
return_scale: null
target:
  every: 100
epsilon:
  end: 0.002
  length: 0.05
munchausen:
  alpha: 0.7
