warmup: ${within_half:300,${schedule.steps}}
return_scale: null
augment:
  mirror: true
