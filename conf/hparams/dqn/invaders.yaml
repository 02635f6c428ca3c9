lr: 1e-3
batch_size: 256
gamma: 0.95
n_step: 3
warmup: ${within_half:5000,${schedule.steps}}
steps_per_update: 64
loss: huber
return_scale: null
target:
  every: 100
epsilon:
  end: 0.01
  length: 0.1
munchausen:
  alpha: 0.8
