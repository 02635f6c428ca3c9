# Where runs go, and the rest of Hydra's own settings. A search's best.yaml builds on this alone.
defaults:
  - _self_
  - override hydra/job_logging: none

hydra:
  run:
    dir: outputs/${now:%Y-%m-%d_%H-%M-%S}_${oc.select:hydra.runtime.choices.env,best}_${now:%f}
  sweep:
    dir: outputs/${now:%Y-%m-%d_%H-%M-%S}_grid_${now:%f}
  output_subdir: null # Hydra would write there before rlx could refuse a folder in use
  job:
    name: rlx
