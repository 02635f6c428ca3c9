"""Speed-ups for small networks on a CPU, for the modules that ask for them."""

from rlx.accelerate.tape import Tape, is_recordable, recordable

__all__ = ["Tape", "is_recordable", "recordable"]
