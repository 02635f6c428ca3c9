defaults: [live_game, _self_]
