return_scale: null
lr: 1e-3
batch_size: 32
gamma: 0.8
loss:
  entropy_weight: 0.05
