lr: 1e-3
batch_size: 32
gamma: 0.85
n_step: 1
warmup: ${within_half:300,${schedule.steps}}
steps_per_update: 1
loss: squared # Huber would take rare crashes for outliers
return_scale: null
target:
  every: 100
epsilon:
  end: 0.01
  length: 0.2
munchausen:
  alpha: 0.7
caution:
  share: 0.05 # so that the policy also works in a window, where keys take time
  idle_action: 2
augment:
  mirror: true
