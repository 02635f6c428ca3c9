# @package _global_
# Written by `rlx calibrate`, which keeps no comments here.
defaults: [neon_drive, _self_]
env:
  game_over:
    region: [0, 0, 1, 1]
    reference: iVBORw0KGgoAAAANSUhEUgAAAEAAAAAIEAAAAAA8mXpAAAAAGUlEQVQ4y2NgoDEQ4WMYBaNgFBAARgNrPQCY9gBVESMTEQAAAABJRU5ErkJggg==
