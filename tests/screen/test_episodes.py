import sys
import time

import pytest

from rlx.errors import RlxError
from tests.screen.toy import COIN, COIN_REGION, CRASH, ROW, TAP, coin_reference, eventually, step


class WaitedTime:
    """A clock that counts only the sleep that rlx asks for, as if all work were instant."""

    now = 0.0

    def perf_counter(self):
        return self.now

    def sleep(self, seconds):
        time.sleep(seconds)  # the game runs on real time
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    clock = WaitedTime()
    for module in [module for name, module in sys.modules.items() if name.startswith("rlx.")]:
        for name in ("perf_counter", "sleep"):
            if vars(module).get(name) is getattr(time, name):
                monkeypatch.setattr(module, name, getattr(clock, name))
    return clock


def test_a_crash_ends_the_step_that_caused_it_without_waiting_for_the_tick(clock, toy, make_env):
    toy()
    env = make_env(controls={"rate": 0.02})
    env.reset(ROW, ROW)
    start = clock.now
    result = step(env, CRASH)
    assert 0 < clock.now - start < 25
    assert (result["terminated"], result["crash"], result["alive"], result["reward"]) == (
        1,
        1,
        0,
        0,
    )


def test_reward_starts_late_and_a_time_limit_is_no_crash(clock, toy, make_env):
    toy()
    env = make_env(controls={"rate": 2}, episode={"reward_after": 1.4, "max_steps": 3})
    env.reset(ROW, ROW)
    results = [step(env) for _ in range(3)]
    assert [result["reward"] for result in results] == [0, 0, 1]
    assert results[2]["scores"] == sum(result["alive"] for result in results)
    assert [result["truncated"] for result in results] == [False, False, True]
    assert not results[2]["terminated"]


def test_a_running_game_is_left_to_end_before_a_fresh_one(toy, make_env):
    game = toy("--state", "play", "--life", 0.8)
    env = make_env()
    for _ in range(2):
        env.reset(ROW, ROW)
    story = [what for _, what, _ in game.entries() if what in ("crashed", "started")]
    assert story[:4] == ["crashed", "started"] * 2


def test_a_running_game_can_be_restarted_by_keys(toy, make_env):
    game = toy("--state", "play")
    make_env(restart={"while_running": ["r"]}).reset(ROW, ROW)
    eventually(lambda: game.seen("started"))
    assert game.seen("down") == ["r"]


def test_a_title_screen_is_woken(toy, make_env):
    game = toy("--state", "title", "--life", 0.5)
    make_env(restart={"while_still": ["space"]}).reset(ROW, ROW)
    assert game.seen("down")[:2] == ["space", "Return"]


def test_restart_insists_until_the_game_runs(toy, make_env):
    game = toy("--deaf", 1)
    env = make_env()
    env.reset(ROW, ROW)
    assert game.seen("down") == ["Return", "Return"]
    assert not step(env)["terminated"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--deaf", 99], "did not run again"),
        (["--state", "play"], "give env.restart.while_running"),
        (["--still"], "stood still"),
    ],
)
def test_restart_has_a_time_limit(toy, make_env, flags, message):
    toy(*flags)
    with pytest.raises(RlxError, match=message):
        make_env(restart={"timeout": 0.3}).reset(ROW, ROW)


def test_screen_events_count_once_and_feed_the_score(toy, make_env):
    toy()
    coin = {"detector": "template", "region": COIN_REGION, "reference": coin_reference()}
    env = make_env(
        controls={"rate": 3},
        events={"coin": coin, "counter": {"detector": "change", "region": COIN_REGION}},
        episode={"score": {"coin": 10, "counter": 1}},
    )
    env.reset(ROW, ROW)
    results = [step(env, action) for action in (COIN, TAP, COIN, CRASH)]
    assert [(r["coin"], r["counter"]) for r in results] == [(1, 1), (0, 0), (0, 1), (0, 0)]
    assert results[-1]["scores"] == 12


def test_a_step_after_a_stall_is_marked_as_a_gap_and_a_missed_deadline(clock, toy, make_env):
    toy()
    env = make_env(controls={"rate": 3})
    keys = env.timing().keys()
    env.reset(ROW, ROW)
    clock.sleep(0.5)
    assert [step(env)["paused"] for _ in range(2)] == [1, 0]
    timing = env.timing()
    assert timing.keys() == keys
    assert timing["missed_deadlines"] == 1 and timing["steps_per_second"] == pytest.approx(3)
