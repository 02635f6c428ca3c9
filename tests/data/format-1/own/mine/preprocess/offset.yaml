offset:
  _target_: catch.Offset
