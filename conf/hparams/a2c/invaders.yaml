return_scale: null
batch_size: 512
gamma: 0.95
