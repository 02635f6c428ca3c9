# One vector, for a table that preprocess=auto would take for a picture.
flatten:
  _target_: rlx.preprocess.Flatten
