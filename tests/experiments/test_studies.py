import subprocess
import sys

import cv2
import numpy as np
import pytest

from experiments.studies.findings import moving_average
from tests.commands import ROOT

TINY = ("steps=700", "episodes=null", "agent.batch_size=8", "eval.episodes=2", "eval.max_steps=9")


def test_a_moving_average_waits_for_a_whole_window():
    np.testing.assert_array_equal(moving_average(np.array([2, 4, 9]), 2), [np.nan, 3, 6.5])


@pytest.mark.slow
@pytest.mark.parametrize(("study", "part"), [("paper", "recipe"), ("blog", "recipe")])
def test_a_study_writes_its_findings_and_trains_nothing_twice(tmp_path, study, part):
    def run():
        script = ROOT / "experiments" / "studies" / f"{study}.py"
        given = ("--parts", part, "--seeds", "1", "--trial", *TINY, "num_envs=1")
        command = [sys.executable, script, *given]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "rlx -m" in run()
    (table,) = tmp_path.glob(f"outputs/studies/{study}-trial-*/{part}.md")
    text = table.read_text()
    assert "rlx's default" in text and cv2.imread(str(table.with_suffix(".png"))).std()
    assert "rlx -m" not in run() and table.read_text() == text
