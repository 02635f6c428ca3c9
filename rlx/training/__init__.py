"""The training loop and its parts. They take objects, never settings. Start with `loop.py`."""
