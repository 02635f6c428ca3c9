"""What an earlier rlx stored must open in this one. Never make these folders again: migrate.

What needs a window is in screen/test_stored_games.py.
"""

import shlex
import shutil
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import yaml

import rlx as library
from tests.commands import read_json, saved_state, slow
from tests.stored import (
    COMMANDS,
    STORED,
    assert_replay_and_weights_kept,
    assert_resumed,
    changed,
    contents,
    flatten,
    read_settings,
    read_table,
)

RUNS, SEARCHES = COMMANDS["runs"], COMMANDS["searches"]
SIMULATED = ["run", *(name for name in RUNS if name != "live")]
SEARCHED = ("agent.lr", "agent.return_scale", "agent.n_step", "agent.batch_size")


@pytest.fixture(autouse=True)
def stored(rlx):
    """Fills the working folder with a copy. The user's modules must be found in it anew."""
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    for module in ("catch", "plain"):
        sys.modules.pop(module, None)


def succeed(rlx, *argv):
    result = rlx(*argv)
    assert result.code == 0, result.err
    return result.out


def flags(name):
    """The user's config folder has moved since, as it does with a run sent to someone else."""
    return ["--trust", "--config-dir", "own/mine"] if name.startswith("own/") else []


@pytest.mark.parametrize("name", SIMULATED)
def test_a_run_resumes_with_its_replay_and_counters(rlx, name):
    done = saved_state(name)["clock"]["steps"]
    out = succeed(rlx, "resume", name, f"steps={done + 20}", "wandb.mode=disabled", *flags(name))
    assert f"Resuming at step {done:,}" in out and "afresh" not in out
    assert_resumed(name, done + 20)
    assert_replay_and_weights_kept(name)


@pytest.mark.parametrize("name", [n for n in RUNS if RUNS[n]["stopped_by"] and n != "live"])
def test_a_stopped_run_finishes_its_budget_with_its_settings(rlx, name):
    then = read_settings(f"{name}/config.yaml")
    succeed(rlx, "resume", name, *flags(name))
    assert_resumed(name, then["steps"])
    assert not changed(then, read_settings(f"{name}/config.yaml"))


@pytest.mark.parametrize("name", SIMULATED)
def test_a_run_evaluates_as_it_did_and_stays_as_it_is(rlx, name):
    out = succeed(rlx, "eval", name, *flags(name))
    (scores,) = map(read_json, Path(name).glob("eval/*/scores.json"))
    assert len(scores["scores"]) == 2 and f"Score {scores['score_mean']:.1f}" in out
    if (result := STORED / name / "result.json").exists():
        assert scores["score_mean"] == pytest.approx(read_json(result)["score_mean"], rel=1e-4)
    assert contents(name) == contents(STORED / name)


def observations(episode):
    """Vectors are stored. Pictures are played again, from their seed and actions."""
    if "observations" in episode:
        return np.array(episode["observations"], np.float32)
    with gymnasium.make(**episode["env"]) as env:
        first = env.reset(seed=episode["seed"])[0]
        return [np.array(first), *(np.array(env.step(action)[0]) for action in episode["played"])]


@pytest.mark.parametrize("name", RUNS)
def test_a_loaded_policy_acts_as_it_did(name, monkeypatch):
    monkeypatch.syspath_prepend(Path("own/mine").resolve())
    policy = library.load_policy(name, trust=name.startswith(("own/", "live")))
    for episode in RUNS[name]["episodes"]:
        policy.reset()
        actions = [policy(observation) for observation in observations(episode)]
        np.testing.assert_allclose(actions, episode["greedy"], atol=1e-4)
    assert contents(name) == contents(STORED / name)


def test_the_oldest_policy_loads():
    assert library.load_policy("run")(np.zeros(4, np.float32)) in (0, 1)


def test_compare_shows_every_run_and_changes_none(rlx):
    names = ["run", *RUNS, *SEARCHES]
    succeed(rlx, "compare", *names, "--out", "comparison")
    rows = read_table("comparison/comparison.csv")
    shown = {Path(f).resolve(): row for row in rows for f in row["folders"].split(" | ")}
    for name in names:
        for run in (record.parent for record in Path(name).rglob("run.json")):
            row = shown[run.resolve()]
            if (run / "result.json").exists():
                score = read_json(run / "result.json")["score_mean"]
                assert float(row["min"]) - 1e-6 <= score <= float(row["max"]) + 1e-6
            else:
                assert int(row["unfinished_runs"]) == 1
        assert contents(name) == contents(STORED / name)


@pytest.mark.parametrize("game", ["toy", "neon_drive"])
def test_a_calibrated_game_has_the_settings_that_it_had(rlx, game):
    made = COMMANDS["calibrations"][f"calibrated/env/{game}_calibrated.yaml"]
    out = succeed(rlx, *made["resolved_by"])
    then = read_settings(f"calibrated/{game}_resolved.yaml")
    assert then["env.game_over.reference"]
    assert not changed(then, flatten(yaml.safe_load(out)))


def rewrite_tuned(rlx):
    """Pastes the lines that a new run is told of, in place of the env file's last section."""
    refusal = rlx(*RUNS["own/run"]["argv"], "hydra.run.dir=new")
    message, _, lines = refusal.err.partition("\n\n")
    assert refusal.code == 1 and "env/catch.yaml has `tuned:`" in message
    assert not Path("new/run.json").exists()
    file = Path("own/mine/env/catch.yaml")
    file.write_text(file.read_text().partition("tuned:")[0] + lines)


def test_the_lines_that_replace_tuned_give_the_agent_that_it_gave(rlx):
    rewrite_tuned(rlx)
    now = flatten(
        yaml.safe_load(succeed(rlx, *RUNS["own/run"]["argv"], "--cfg", "job", "--resolve"))
    )
    then = agent_of("own/run")
    assert (then["agent.gamma"], then["agent.n_step"]) == (0.5, 1)
    assert not changed(then, now)


def test_a_new_search_is_told_to_replace_tuned(rlx):
    result = rlx(*SEARCHES["own/search"]["argv"])
    assert result.code == 1 and "hparams:\n  dqn:\n    gamma: 0.5" in result.err
    assert not Path("outputs").exists()


def test_a_search_that_went_on_with_tuned_goes_on_without_it(rlx):
    made = SEARCHES["own/search"]
    under_its_own_name("own/search", made["folder"])
    assert "[3/3]" in succeed(rlx, *made["argv"], "sweep.trials=3")
    rewrite_tuned(rlx)
    assert "0 of 3 trials to do" in succeed(rlx, *made["argv"], "sweep.trials=3")


def agent_of(run, but=()):
    settings = read_settings(Path(run, "config.yaml")).items()
    wanted = ("agent.", "steps")
    return {key: value for key, value in settings if key.startswith(wanted) and key not in but}


def under_its_own_name(name, folder):
    Path("outputs/sweeps").mkdir(parents=True)
    return Path(shutil.move(name, Path("outputs/sweeps", folder)))


def assert_best_config_runs_the_winner(rlx, search, argv):
    trial = read_json(search / "winner.json")["trial"]
    then = agent_of(search / f"trial-{trial:03}/seed-0")
    succeed(rlx, *argv, "hydra.run.dir=winner")
    assert not changed(then, agent_of("winner"))


@pytest.mark.parametrize(
    ("name", "found_by", "rewritten"),
    [
        ("search-half", "name", False),
        ("own/search", "hydra.sweep.dir", False),
        ("own/search", "name", True),
        slow("search-half", "hydra.sweep.dir", False),
        slow("own/search", "name", False),
        slow("own/search", "hydra.sweep.dir", True),
    ],
)
def test_a_killed_search_finishes_with_the_settings_that_it_began_with(
    rlx, name, found_by, rewritten
):
    argv, search = SEARCHES[name]["argv"], Path(name)
    if rewritten:
        rewrite_tuned(rlx)
    if found_by == "name":
        search = under_its_own_name(name, SEARCHES[name]["folder"])
    else:
        argv = [*argv, f"hydra.sweep.dir={search}"]
    out = succeed(rlx, *argv)
    assert "2 of 4 trials to do" in out and "[4/4]" in out

    # The third trial was cut off. The first two have, between them, every agent of the range.
    ended = [path.parts[-3] for path in sorted(search.glob("trial-*/seed-0/result.json"))]
    assert ended == ["trial-000", "trial-001", "trial-003", "trial-004"]
    then = [agent_of(STORED / name / trial / "seed-0", but=SEARCHED) for trial in ended[:2]]
    for trial in ended[:2]:
        assert contents(search / trial) == contents(STORED / name / trial)
    for trial in ended[2:]:
        differences = [changed(agent, agent_of(search / trial / "seed-0")) for agent in then]
        assert {} in differences

    if found_by == "name":
        command = shlex.split(read_json(search / "winner.json")["command"])
        assert_best_config_runs_the_winner(rlx, search, command[command.index("rlx") + 1 :])


def test_a_finished_search_runs_its_winner_and_has_nothing_left_to_do(rlx):
    made = SEARCHES["search-finished"]
    search = under_its_own_name("search-finished", made["folder"])
    best = "--config-dir", search.resolve(), "--config-name", "best"
    assert_best_config_runs_the_winner(rlx, search, best)

    assert "0 of 2 trials to do" in succeed(rlx, *made["argv"])
    then, now = (read_json(path / "winner.json") for path in (STORED / "search-finished", search))
    assert all(now[key] == then[key] for key in ("trial", "params", "fresh_scores"))
    assert contents(search / "winner-000") == contents(STORED / "search-finished/winner-000")


def repeat_oldest_search(rlx, *more, trials=1):
    """rlx 0.1 began it, with a default for agent.epsilon.end that has changed since."""
    command = ["-m", "sweep=optuna", *read_json(STORED / "search/search.json")["fixed"]]
    return succeed(rlx, *command, f"sweep.trials={trials}", "sweep.confirm_seeds=0", *more)


def test_a_stored_search_goes_on_with_the_defaults_that_it_began_with(rlx):
    out = repeat_oldest_search(rlx, "hydra.sweep.dir=search", trials=2)
    assert "1 of 2 trials to do" in out and "[2/2]" in out
    then = agent_of(STORED / "search/trial-000/seed-0", but=("agent.lr", "agent.return_scale"))
    assert not changed(then, agent_of("search/trial-001/seed-0"))
    best = "--config-dir", Path("search").resolve(), "--config-name", "best"
    assert_best_config_runs_the_winner(rlx, Path("search"), best)


def test_a_stored_search_is_found_under_its_own_name_and_only_by_its_own_command(rlx):
    under_its_own_name("search", f"gym-{read_json('search/search.json')['fingerprint']}")
    assert "1 of 1 trials to do" in repeat_oldest_search(rlx, "agent.n_step=7")
    assert "0 of 1 trials to do" in repeat_oldest_search(rlx)


def test_a_new_search_with_a_former_default_is_not_taken_for_a_stored_one(rlx):
    for more in (["agent.epsilon.end=0.02"], []):
        assert "1 of 1 trials to do" in repeat_oldest_search(rlx, *more)
