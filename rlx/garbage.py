"""Python's cycle collector, which spends a third of the start-up walking torch's modules."""

import atexit
import functools
import gc


@functools.cache
def collect_seldom() -> None:
    """For the command line: a library must leave the collector of its host alone."""
    gc.set_threshold(50_000)


def free_earlier_runs() -> None:
    """A Trainer leaves its run, replay and all, in a cycle that might outlast many later runs."""
    _set_imports_aside()
    gc.collect()


@functools.cache
def _set_imports_aside() -> None:
    gc.freeze()
    atexit.register(gc.unfreeze)  # or Triton, which torch imports, reports its objects as leaked
