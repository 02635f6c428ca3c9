_target_: plain.Plain
lr: 1e-3
epsilon: 0.2
# What ReplayOptions asks for.
batch_size: 64
gamma: ${tuned.gamma}
n_step: 1
warmup: 100
steps_per_update: 2
prioritised: false
priorities: { exponent: 0.5, correction: 0.4 }
