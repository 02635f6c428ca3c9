"""Training with the defaults learns what there is to learn, and no setting is ignored."""

import csv
import math
import statistics
from pathlib import Path

import pytest

from tests.commands import read_json
from tests.defaults.envs import BRIEF, DQN, ENOUGH, LEARNER, PERFECT, SEARCH, SILENT, family, task


def train(rlx, *settings, run="run"):
    result = rlx(*settings, f"hydra.run.dir={run}")
    assert result.code == 0, result.err
    return read_json(f"{run}/result.json")


def extend(rlx, steps, run="run"):
    result = rlx("resume", run, f"steps={steps}", "--trust")
    assert result.code == 0, result.err
    return read_json(f"{run}/result.json")


def column(table, name, after=0):
    """A column of a run's CSV, by env step."""
    rows = csv.DictReader(Path(table).read_text().splitlines())
    cells = {int(row["env_steps"]): float(row[name]) for row in rows if row[name]}
    return {step: value for step, value in cells.items() if step > after}


def scores_of_evals(run="run"):
    return [read_json(path) for path in Path(run).glob("eval/*/scores.json")]


@family(
    ("settings", "schedules"),
    [
        (
            (*task("Parrot"), "agent.warmup=8", "agent.epsilon.length=0.8"),
            ("lr", "epsilon"),
        ),
        ((*task("Parrot"), "agent=a2c", "agent.batch_size=40"), ("lr",)),
    ],
    ids=["dqn", "a2c"],
)
def test_a_longer_resume_stretches_the_schedules(rlx, settings, schedules):
    settings = (*settings, *BRIEF, "num_envs=2", "eval.times=4")
    train(rlx, *settings, "steps=200")
    before = column("run/training.csv", "lr")
    extend(rlx, 800)
    train(rlx, *settings, "steps=800", run="fresh")
    assert max(column("run/training.csv", "lr", 200).values()) > 10 * before[200]
    for name in schedules:
        grown, fresh = (column(f"{run}/training.csv", name, 200) for run in ("run", "fresh"))
        assert grown == pytest.approx(fresh), name
    assert list(column("run/evaluations.csv", "score_mean", 200)) == [400, 600, 800]


@pytest.mark.slow
def test_a_longer_resume_keeps_a_schedule_that_the_user_gave(rlx):
    train(rlx, *task("Parrot"), *BRIEF, "schedule.steps=80")
    last = column("run/training.csv", "lr")[80]
    extend(rlx, 160)
    assert set(column("run/training.csv", "lr", 80).values()) == {last}


@family("seed", range(3))
def test_a_longer_resume_learns(rlx, seed):
    barely = ("agent.lr=4e-3", "agent.warmup=32", "steps=40")
    train(rlx, *task("Parrot"), *ENOUGH, *barely, f"seed={seed}")
    assert extend(rlx, 800)["score_mean"] == PERFECT


@pytest.mark.slow
def test_a_longer_resume_ends_about_as_well_as_a_fresh_run(rlx):
    cartpole = ("env=gym", "env.id=CartPole-v1", "eval.episodes=20", "eval.times=8", *SILENT)
    grown, fresh = [], []
    for seed in range(5):
        train(rlx, *cartpole, f"seed={seed}", "steps=4000", run=f"grown{seed}")
        grown.append(extend(rlx, 16000, f"grown{seed}")["score_mean"])
        fresh.append(train(rlx, *cartpole, f"seed={seed}", "steps=16000", run=seed)["score_mean"])
    assert statistics.fmean(grown) > 0.7 * statistics.fmean(fresh), (grown, fresh)


@family(
    "settings",
    [
        (*task("Windfall"), *DQN),
        (*task("Windfall"), "agent=a2c", *LEARNER),
        (*task("Windfall", analog=True), "agent=td3", *DQN, "agent.hidden=[32]"),
    ],
    ids=["dqn", "a2c", "td3"],
)
def test_returns_are_scaled_anew_when_far_larger_ones_arrive(rlx, settings):
    result = train(rlx, *settings, "steps=1200", "eval.episodes=10", "eval.times=1", *SILENT)
    losses = column("run/training.csv", "loss", after=1000).values()
    assert max(map(abs, losses)) < 100
    assert result["score_mean"] > 0.6 * PERFECT


@pytest.mark.slow
def test_a_distant_goal_is_learnt_though_only_tolls_came_first(rlx):
    settings = (*task("Summit"), "steps=12000", "eval.episodes=1", *SILENT)
    scores = [train(rlx, *settings, f"seed={seed}", run=seed)["score_mean"] for seed in range(6)]
    assert sum(score > 0 for score in scores) >= 3, scores


HABITS = {
    "table of floats": task("Ledger"),
    "array reward": task("Boxed", library="numpy", shape="[1]"),
    "shared world": task("Telepathic"),
    "one copy": task("Licensed"),
    "normalised and recorded rewards": task("NormalisedRewards", recorded=True),
    "normalised rewards": task("NormalisedRewards", recorded=False),
    "one copy, as told": (*task("Licensed"), "num_envs=1"),
    "tensor reward": task("Boxed", library="torch", shape="[1]"),
    "float picture to 1": task("FloatPicture", white=1),
    "float picture to 255": task("FloatPicture", white=255),
}


@family("habit", HABITS, quick=5)
def test_an_env_with_a_common_habit_is_mastered(rlx, habit):
    assert train(rlx, *HABITS[habit], *ENOUGH)["score_mean"] == pytest.approx(PERFECT, abs=0.25)
    lengths = column("run/episodes.csv", "length").values()
    assert max(lengths) == statistics.median(lengths) == PERFECT


def test_a_one_copy_env_gets_its_video_and_its_eval(rlx):
    train(rlx, *task("Licensed"), *BRIEF, "eval.video_seconds=1")
    assert Path("run/video.webm").stat().st_size > 0
    assert rlx("eval", "run", "--trust").code == 0
    assert len(list(Path("run").glob("eval/*/video.webm"))) == 1


def test_more_copies_than_an_env_allows_are_refused(rlx):
    result = rlx(*task("Licensed"), *BRIEF, "num_envs=4", "hydra.run.dir=run")
    assert result.code == 1 and "num_envs" in result.err, result.err
    assert not Path("run/run.json").exists()


def test_normalised_observations_mean_the_same_in_training_and_in_scoring(rlx):
    final = train(rlx, *task("NormalisedObservations"), *ENOUGH)["score_mean"]
    assert rlx("eval", "run", "--trust").code == 0
    assert final == pytest.approx(PERFECT, abs=0.1)
    assert [scores["score_mean"] for scores in scores_of_evals()] == [final]


@pytest.mark.parametrize(
    ("name", "phrases"),
    [("FloatsAsBytes", ("uint8", "float")), ("FourValues", ("gym",)), ("BareReset", ("gym",))],
)
def test_an_env_that_breaks_its_contract_gets_one_line(rlx, name, phrases):
    result = rlx(*task(name), *BRIEF)
    assert result.code == 1 and len(result.err.splitlines()) == 1, result.err
    assert all(phrase in result.err.lower() for phrase in phrases), result.err
    assert "uint8" in phrases or "API" in result.err


@family("stream", ["random", "numpy", "torch"])
def test_an_env_that_draws_from_a_global_stream_scores_the_same_twice(rlx, stream):
    train(rlx, *task("Dice", stream=stream), *BRIEF)
    for _ in range(2):
        assert rlx("eval", "run", "--trust").code == 0
    one, other = (scores["scores"] for scores in scores_of_evals())
    assert one == other and len(set(one)) == len(one)


@family(("given", "limit"), [((), 1000), (("eval.max_steps=1100",), 1100)])
def test_an_env_that_never_ends_is_cut_and_says_so(rlx, given, limit):
    out = rlx(*task("Treadmill"), *BRIEF, "eval.episodes=2", *given, "hydra.run.dir=run").out
    assert f"cut at {limit}" in out.replace(",", "")
    result = read_json("run/result.json")
    assert (result["score_mean"], result["max_steps"], result["cut_episodes"]) == (limit, limit, 2)


@pytest.mark.slow
def test_episodes_that_end_are_not_cut(rlx):
    settings = (*task("Parrot", rounds=1050), *BRIEF, "num_envs=1", "steps=1100", "eval.episodes=1")
    out = rlx(*settings, "agent.steps_per_update=100", "hydra.run.dir=run").out
    result = read_json("run/result.json")
    assert result["cut_episodes"] == 0 and result["max_steps"] > 1050 and "cut at" not in out


@family("unit", [(), ("agent.epsilon.unit=steps", "agent.epsilon.length=100")])
def test_exploration_begins_to_fall_when_the_warm_up_ends(rlx, unit):
    train(rlx, *task("Parrot"), *BRIEF, "steps=800", "agent.warmup=400", *unit)
    epsilon = column("run/training.csv", "epsilon")
    assert {value for step, value in epsilon.items() if step <= 400} == {1}
    assert 1 > epsilon[416] > epsilon[800] == pytest.approx(0.1)


RECIPE = ("agent.steps_per_update=200", "eval.episodes=1", "eval.times=1", "eval.max_steps=2")


@pytest.mark.slow
def test_the_paper_keeps_its_published_exploration(rlx):
    train(rlx, "experiment=neon_paper", "steps=400", "replay.capacity=400", *RECIPE, *SILENT)
    epsilon = column("run/training.csv", "epsilon")
    assert max(epsilon) == 400
    assert epsilon == pytest.approx({step: 0.9 * math.exp(-step / 2000) for step in epsilon})


@pytest.mark.slow
def test_the_blog_keeps_its_published_exploration(rlx):
    train(rlx, "experiment=invaders_blog", "episodes=2", *RECIPE, *SILENT)
    epsilon, episodes = (column("run/training.csv", name) for name in ("epsilon", "episodes"))
    assert max(episodes.values()) == 2
    assert epsilon == pytest.approx({step: 0.999**count for step, count in episodes.items()})


PARROT = task("Parrot")
IDLE = {
    "replay.capacity=500": (*PARROT, "agent=a2c"),
    "agent.priorities.exponent=0.9": PARROT,
    "agent.priorities.correction=0.9": (*task("Windfall", analog=True), "agent=td3"),
    "agent.munchausen.temperature=0.03": (*PARROT, "agent.munchausen.alpha=0"),
    "agent.caution.idle_action=1": PARROT,
    "agent.smoothing.clip=0.3": (*task("Windfall", analog=True), "agent=ddpg"),
    "agent.initial_deviation=0.3": (*PARROT, "agent=a2c"),
    "eval.times=3": (*PARROT, "eval.every=40"),
    "wandb.project=mine": PARROT,
    "preprocess.threshold.level=90": ("env=neon", "preprocess=paper", "eval.max_steps=2"),
    "env.own_lasers=2": ("env=invaders", "eval.max_steps=2"),
    "replay.capacity=500,600": ("-m", *PARROT, "agent=a2c"),
    "agent.priorities.exponent=0.8": ("-m", *PARROT, "agent=dqn,dqn_classic"),
    "agent.priorities.exponent=interval(0.1,0.9)": (*SEARCH, "sweep.trials=1", *PARROT),
    "replay.capacity=range(500,600)": (*SEARCH, "sweep.trials=1", *PARROT, "agent=a2c"),
}


@pytest.mark.parametrize("setting", IDLE)
def test_a_setting_that_matters_to_no_job_is_refused(rlx, setting):
    result = rlx(*IDLE[setting], "steps=64", "eval.episodes=1", *SILENT, setting)
    assert result.code == 1 and "has no effect" in result.err, result.err
    assert setting.partition("=")[0] in result.err
    assert not list(Path().glob("outputs/*"))


@family(
    "grid",
    [
        ("agent=dqn,a2c", "replay.capacity=500"),
        ("agent.prioritised=false,true", "agent.priorities.exponent=0.9"),
    ],
)
def test_a_setting_that_matters_to_one_job_is_accepted(rlx, grid):
    result = rlx("-m", *PARROT, *BRIEF, *grid, "hydra.sweep.dir=grid")
    assert result.code == 0, result.err
    assert len(list(Path().glob("grid/*/result.json"))) == 2


def test_an_idle_setting_in_a_file_is_accepted(rlx):
    Path("mine/experiment").mkdir(parents=True)
    Path("mine/experiment/roomy.yaml").write_text("# @package _global_\nreplay: {capacity: 500}\n")
    settings = ("--config-dir", "mine", "experiment=roomy", *PARROT, "agent=a2c", *BRIEF)
    assert train(rlx, *settings)["env_steps"] == 80
