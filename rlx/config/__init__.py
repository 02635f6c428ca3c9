"""The edge: Hydra composes a config, and this package checks it and turns it into objects.

Nothing but it, the command line and the sweeper sees a `DictConfig`.
"""
