# The order matters: an env picks its own preprocess, network and reward, and the agent takes
# that env's hyperparameters from `hparams/`. The command line overrides all of it.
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
accelerate: true # false runs every update as plain PyTorch, with the same results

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
