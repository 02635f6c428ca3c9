defaults: [neon, _self_]
