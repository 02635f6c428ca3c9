# Pictures are shrunk and stacked; anything else is flattened into a vector.
auto:
  _target_: rlx.preprocess.Auto
  size: 48
  frames: 2
  use_bounds: true # tell pictures from tables by the space's bounds; false goes by shape alone
