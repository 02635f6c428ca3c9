"""A live run and calibrated games that an earlier rlx stored, on the toy game."""

import shutil
from pathlib import Path

import pytest

from tests.commands import read_json, slow
from tests.screen.toy import eventually
from tests.stored import STORED, assert_replay_and_weights_kept, assert_resumed, contents

CALIBRATED = "--config-dir", "calibrated", "eval.episodes=1", "eval.video_seconds=0"
PROMPTLY = "+env.safety.countdown=0", "env.restart.wait_before=0", "env.restart.wait_after=0"


@pytest.fixture(autouse=True)
def stored(rlx):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)


def test_a_live_run_finishes_with_its_replay_and_counters(rlx, toy):
    toy("--life", 0.6)
    result = rlx("resume", "live", "--trust")
    assert result.code == 0, result.err
    assert "Resuming at step 40" in result.out
    assert_resumed("live", 50)
    assert_replay_and_weights_kept("live")


@pytest.mark.parametrize(
    ("run", "title", "changes"),
    [
        slow("live", "Toy Racer 2", ()),
        ("live", "Toy Racer 2", ("env=toy_calibrated", *CALIBRATED)),
        slow(
            "dqn-pixels-finished",
            "Neon Drive",
            ("env=neon_drive_calibrated", *CALIBRATED, *PROMPTLY),
        ),
    ],
    ids=["live", "toy", "neon_drive"],
)
def test_a_stored_ending_ends_the_episodes_of_an_evaluation(rlx, toy, run, title, changes):
    game = toy("--life", 0.6, title=title)
    result = rlx("eval", run, "--trust", *changes, "eval.max_steps=50")
    assert result.code == 0, result.err
    (scores,) = map(read_json, Path(run).glob("eval/*/scores.json"))
    assert scores["score_mean"] < 25  # a missed ending would leave it playing to the limit
    # The policy's episode and the random one each began on seeing an ending, and met another.
    eventually(lambda: len(game.seen("crashed")) == len(game.seen("started")) >= 2)
    assert contents(run) == contents(STORED / run)
