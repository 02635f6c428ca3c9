steps_per_update: 0.5 # at most: the learner does what it has time for
caution:
  share: 0 # it meets the real delays
