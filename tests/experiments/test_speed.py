import json
import subprocess
import sys

import pytest

from tests.commands import ROOT

pytestmark = pytest.mark.slow


def script(name, *argv):
    command = [sys.executable, ROOT / "experiments" / "speed" / name, *argv]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_both_tools_do_the_same_work_and_rows_merge(tmp_path):
    pytest.importorskip("stable_baselines3")
    out = tmp_path / "results.json"
    script("run.py", "--quick", "--rows", "mlp-16", "--out", out)
    table = script("run.py", "--quick", "--rows", "invaders", "--out", out)

    results = json.loads(out.read_text())
    for (sample,) in results["mlp-16"]["samples"].values():
        assert sample["updates"] == pytest.approx(sample["steps"] / 16, abs=1)
        assert sample["startup_seconds"] > 0
    for (sample,) in results["invaders"]["samples"].values():
        assert sample["scores"]
    assert "16 envs" in table
    assert "Seconds to 100 on Invaders" in table


def test_the_search_gives_each_tool_an_entry_that_races(tmp_path):
    pytest.importorskip("stable_baselines3")
    script("tune.py", "invaders", "--trials", "1", "--out", out := tmp_path / "tuned.json")
    winners = json.loads(out.read_text())
    assert len(winners) == 4
    for tool, winner in winners.items():
        assert winner["trials"] == 1 and winner["seconds"] > 0
        assert ("recipe" in winner["entry"]) == tool.startswith("SB3")


def test_wide_prints_a_line_for_each_size():
    table = script("wide.py", "--sections", "frames")
    assert all(f"the paper's chain, {size}" in table for size in ("360p", "2160p"))
