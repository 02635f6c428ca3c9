lr: 1e-4
batch_size: 32
warmup: ${within_half:20000,${schedule.steps}}
loss: huber
return_scale: null
gamma: 0.99
n_step: 3
steps_per_update: 4
target:
  every: 500
epsilon:
  end: 0.01
  length: 0.1
munchausen:
  alpha: 0.5
