# A CNN for pictures; otherwise an MLP that standardises its inputs.
_target_: rlx.networks.Auto
convolutions:
  - { channels: 16, kernel: 4, stride: 2 }
  - { channels: 32, kernel: 4, stride: 2 }
hidden: [128, 128]
standardise_pictures: true # those of floats, whose dtype does not tell their scale
