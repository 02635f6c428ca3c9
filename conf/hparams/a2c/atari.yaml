return_scale: null
