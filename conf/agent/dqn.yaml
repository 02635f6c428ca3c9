# The recommended mix. Each env tunes it through `tuned`; docs/agents.md says what is on where.
_target_: rlx.agents.dqn.DQN

lr: ${tuned.lr}
batch_size: ${tuned.batch_size}
gamma: ${tuned.gamma}
warmup: ${within_half:${tuned.warmup},${schedule.steps}} # steps before the first update
steps_per_update: ${tuned.steps_per_update}
loss: ${tuned.loss} # huber or squared
return_scale: ${tuned.return_scale} # normalises returns, then scales them; null does neither

optimizer:
  name: adam # or rmsprop, or sgd
  final_lr: 0.02 # the share of lr that is left at the end of the budget
  weight_decay: 0
  clip_norm: null
  clip_value: null

epsilon:
  start: ${if_set:${init_from},${.end},1} # a trained policy need not start by playing at random
  end: ${tuned.epsilon_end}
  length: ${tuned.epsilon_length}
  unit: budget # or steps, or episodes
  shape: linear # or exponential
  delay: ${..warmup} # steps at `start`: before its first update, the network knows nothing

target:
  every: ${tuned.target_every}
  unit: updates # or steps, or episodes
  tau: 1 # below 1, a soft update

n_step: ${tuned.n_step}
double: ${tuned.double}
dueling: ${tuned.dueling}
noisy: false
quantiles: 1 # more than 1 is the distributional head
prioritised: false
priorities:
  exponent: 0.5
  correction: 0.4
munchausen:
  alpha: ${tuned.action_gap} # 0 turns it off
  temperature: 0 # 0 is advantage learning; the Munchausen paper has 0.03, alpha 0.9 and clip 1
  clip: null
caution: # plans for keys that come too late
  share: ${tuned.caution}
  idle_action: ${tuned.idle_action}
augment:
  mirror: ${tuned.mirror}
  shift: 0
