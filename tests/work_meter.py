"""Trains DQN, and counts the work per step over some windows of steps, whatever the machine's load.

    python -m tests.work_meter OUT.json LENGTH START... -- OVERRIDE...

Lines of Python show a loop that grows. Allocated bytes, NumPy's included, show a copy that grows.
"""

import json
import sys
import tracemalloc
from pathlib import Path

from rlx.agents.dqn import DQN
from rlx.cli.main import main


class Meter:
    def __init__(self, length, starts):
        self.length, self.starts = length, starts
        self.windows = []
        self._began = None

    def reach(self, steps):
        if self._began is not None and steps >= self._began + self.length:
            sys.settrace(None)
            tracemalloc.stop()
            taken, self._began = steps - self._began, None
            self.windows.append({"lines": self._lines / taken, "bytes": self._bytes / taken})
        elif self._began is None and self.starts and steps >= self.starts[0]:
            del self.starts[0]
            self._began, self._lines, self._bytes, self._held = steps, 0, 0, 0
            tracemalloc.start()
            sys.settrace(self._trace)

    def _trace(self, frame, event, argument):
        held, peak = tracemalloc.get_traced_memory()
        self._lines += event == "line"
        self._bytes += peak - self._held
        self._held = held
        tracemalloc.reset_peak()
        return self._trace


if __name__ == "__main__":
    split = sys.argv.index("--")
    out, length, *starts = sys.argv[1:split]
    meter, training_step = Meter(int(length), list(map(int, starts))), DQN.training_step

    def metered(agent, iteration):
        meter.reach(iteration.clock.steps)
        return training_step(agent, iteration)

    DQN.training_step = metered
    main(sys.argv[split + 1 :])
    Path(out).write_text(json.dumps(meter.windows))
