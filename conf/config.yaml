# The order matters: an env picks its own preprocess, network and reward, and sets `tuned`,
# which agents read. The command line overrides all of it.
defaults:
  - folders
  - _self_
  - preprocess: auto
  - network: auto
  - reward: native
  - agent: dqn
  - env: neon
  - experiment: null
  - sweep: null

seed: 0
steps: 150_000 # agent decisions, summed over parallel envs
episodes: null # a second limit; the run ends at whichever comes first
schedule: # the budget that schedules span
  steps: ${steps}
  episodes: ${episodes}
init_from: null # a run folder whose best weights this run starts from
num_envs: 8
device: auto # CUDA where there is one, else the CPU
precision: auto # bf16 for large batches of pictures where the processor has it, else fp32
threads: 1 # small networks gain nothing from more; null is torch's own choice

replay:
  capacity: 100_000 # frames

eval:
  episodes: 100 # for the final score and `rlx eval`
  periodic_episodes: 20 # for the evaluations that choose the best policy
  every: null # in steps; null spreads `times` evaluations over the budget
  times: 20
  num_envs: 25
  max_steps: null # ends a scored episode: null is 30,000, or 1,000 on a task that never ends
  video_seconds: 10 # of the video that training and `rlx eval` end with; 0 records none

checkpoint:
  every_seconds: 60

wandb:
  mode: offline # or online, or disabled
  project: rlx
  entity: null
  group: null # null is the grid or search that the run belongs to
  name: null # null is what sets the run apart from the others there, or else its folder's name

# What suits an env that rlx knows nothing about. On the command line, set agent.* instead.
tuned:
  lr: 1e-3
  batch_size: 128
  gamma: 0.995
  n_step: 5
  warmup: 1000
  steps_per_update: 8
  target_every: 25
  loss: squared
  return_scale: ${oc.select:reward.scale,1} # so the env's own units do not matter
  epsilon_end: 0.1 # with less, a lander that has learnt to hover may never try the ground
  epsilon_length: 0.05
  double: false
  dueling: true
  action_gap: 0.8
  caution: 0
  idle_action: 0
  mirror: false
  a2c_lr: 2e-3
  a2c_batch_size: 128
  a2c_gamma: 0.99
  a2c_entropy: 0.01
  td3_lr: 1e-3
  td3_actor_lr: 3e-4
  td3_batch_size: 128
  td3_gamma: 0.99
  td3_n_step: 3
  td3_steps_per_update: 2
  td3_tau: 0.02
