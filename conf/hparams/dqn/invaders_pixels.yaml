lr: 5e-4
batch_size: 32
gamma: 0.95
warmup: ${within_half:5000,${schedule.steps}}
steps_per_update: 8
loss: huber
return_scale: null
n_step: 3
target:
  every: 200
munchausen:
  alpha: 0.7
epsilon:
  end: 0.02
  length: 0.1
