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
        given = ("--parts", part, "--seeds", "1", "--out", "found", "--set", *TINY, "num_envs=1")
        command = [sys.executable, script, *given]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "rlx -m" in run()
    table = (tmp_path / "found" / f"{part}.md").read_text()
    assert "rlx's default" in table and cv2.imread(str(tmp_path / "found" / f"{part}.png")).std()
    assert "rlx -m" not in run() and (tmp_path / "found" / f"{part}.md").read_text() == table
