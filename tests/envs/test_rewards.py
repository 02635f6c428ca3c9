import numpy as np
import pytest

from rlx.config import hydra_app
from rlx.envs.batch import Outcome
from rlx.envs.rewards import Reward, Shaped
from rlx.errors import RlxError
from rlx.games.invaders.rules import BLOG_REWARDS

EVENTS = ("reward", "hit", "kill")
POTENTIALS = ("reward", "potential_before", "potential_after")


def outcome_of(events, terminated=False, truncated=False):
    count = len(events)
    flags = (np.broadcast_to(flag, count) for flag in (terminated, truncated))
    return Outcome(np.array(events, float), *flags, scores=np.full(count, 7.0))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [-0.5, 5, -4]),
        ({"scale": 10}, [-5, 50, -40]),
        ({"clip": 1}, [-0.5, 1, -1]),
        ({"clip": 1, "scale": 10}, [-5, 10, -10]),
    ],
)
def test_events_are_weighed_by_name_then_clipped_then_scaled(options, expected):
    events = [[99, 1, 0], [99, 2, 2], [99, 8, 0]]
    outcome = outcome_of(events)
    assert Reward(EVENTS, {"kill": 3, "hit": -0.5}, **options)(outcome).tolist() == expected
    assert (outcome.events.tolist(), outcome.scores.tolist()) == (events, [7] * 3)


def test_a_weight_for_an_unknown_event_gets_a_suggestion():
    with pytest.raises(RlxError, match=r"reward\.weights\.kills .*Did you mean 'kill'"):
        Reward(EVENTS, {"kills": 1})


@pytest.mark.parametrize("options", [{}, {"scale": 3}, {"clip": 1}], ids=str)
@pytest.mark.parametrize("ended", [True, False])
def test_the_hints_of_an_episode_telescope(ended, options):
    rng = np.random.default_rng(0)
    rewards, potentials, last = rng.normal(size=20), rng.normal(size=21), np.arange(20) == 19
    events = np.column_stack([rewards, potentials[:-1], potentials[1:]])
    outcome = outcome_of(events, terminated=last & ended, truncated=last & (not ended))
    shaped = Shaped(POTENTIALS, {"reward": 1}, gamma=0.9, shaping=2, **options)(outcome)
    hints = shaped - Reward(POTENTIALS, {"reward": 1}, **options)(outcome)
    left_over = 0 if ended else 0.9**20 * potentials[-1]  # which a time limit's bootstrap cancels
    expected = 2 * options.get("scale", 1) * (left_over - potentials[0])
    assert hints @ 0.9 ** np.arange(20) == pytest.approx(expected)


def test_shaping_is_refused_where_the_env_has_no_potential():
    with pytest.raises(RlxError, match=r"reward=shaped needs.*potential_before"):
        Shaped(EVENTS, {}, gamma=0.9, shaping=1)


def test_the_blogs_scheme_has_the_weights_that_the_game_reports_as_its_own():
    assert (
        hydra_app.compose(["env=invaders", "reward=blog"]).config["reward"]["weights"]
        == BLOG_REWARDS
    )
