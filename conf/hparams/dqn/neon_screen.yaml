defaults: [neon, live, _self_]
