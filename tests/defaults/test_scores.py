"""A score, its interval and its ranking mean what they seem to."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.commands import read_json, require_program
from tests.defaults.envs import BRIEF, ENOUGH, HASTY, SEARCH, Unlucky, family, task


def train(rlx, *settings, run="run"):
    result = rlx(*settings, f"hydra.run.dir={run}")
    assert result.code == 0, result.err
    return result.out


def evaluate(rlx):
    """What `rlx eval run` prints, and what it writes."""
    result = rlx("eval", "run", "--trust")
    assert result.code == 0, result.err
    (scores,) = Path().glob("run/eval/*/scores.json")
    return result.out, read_json(scores)


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def test_atari_has_sticky_actions(rlx):
    config = yaml.safe_load(rlx("--cfg", "job", "env=atari", "env.id=Breakout").out)
    assert config["env"]["sticky_actions"] == 0.25


def test_copies_of_one_episode_give_no_interval(rlx):
    trained = train(rlx, *task("Raffle", tickets=1), *BRIEF, "eval.episodes=30")
    for out, scores in ((trained, read_json("run/result.json")), evaluate(rlx)):
        assert scores["score_interval"] is None and "95%" not in out
        assert (scores["eval_episodes"], scores["distinct_episodes"]) == (30, 1)
        assert "distinct" in out


@family("shown", [True, False], ids=["seen", "known only by their scores"])
def test_copies_of_three_episodes_count_as_three(rlx, shown):
    trained = train(rlx, *task("Raffle", tickets=3, shown=shown), *BRIEF, "eval.episodes=100")
    for out, scores in ((trained, read_json("run/result.json")), evaluate(rlx)):
        low, high = scores["score_interval"]
        assert high - low > 0.5  # a hundred independent ones would give 0.16
        assert scores["distinct_episodes"] == 3 and "distinct" in out


def test_equal_scores_do_not_make_episodes_copies(rlx):
    train(rlx, *task("Raffle", low=7, high=7), *BRIEF, "eval.episodes=30")
    result = read_json("run/result.json")
    assert result["distinct_episodes"] == 30 and result["score_interval"] == [7, 7]


def test_a_best_policy_from_steps_that_were_lost_does_not_count(rlx, monkeypatch):
    def leave_what_a_kill_would():
        shutil.copytree("whole", "run")
        return 0.0

    Unlucky.arm(monkeypatch, 600, leave_what_a_kill_would)
    train(rlx, *task("Unlucky"), *ENOUGH, "eval.episodes=4", "eval.times=4", run="whole")
    lost = Path("run/checkpoints/best.pt").read_bytes()
    assert rlx("resume", "run", "steps=40", "--trust").code == 0
    result = read_json("run/result.json")
    assert result["best_env_steps"] <= result["env_steps"] == 40
    kept = [file.name for file, data in contents("run/checkpoints").items() if data == lost]
    assert len(kept) == 1 and kept != ["best.pt"]


@family(
    ("settings", "key", "edit"),
    [
        (task("Parrot"), "env.id", ("Parrot-v0", "Contrary-v0")),
        (task("Parrot", rounds=5), "env.kwargs", ("rounds: 5", "rounds: 9")),
        (task("Parrot"), "env.kwargs", ("kwargs: {}", "kwargs: {rounds: 9}")),
        (task("Parrot", rounds=9), "env.kwargs", ("    rounds: 9", "    {}")),
        (
            ("env=neon", "env.track=random", "eval.max_steps=2", "steps=8"),
            "env.track",
            ("track: random", "track: fixed"),
        ),
    ],
    ids=["id", "changed argument", "added argument", "removed argument", "track"],
    quick=2,
)
def test_resume_refuses_an_edited_game(rlx, settings, key, edit):
    train(rlx, *BRIEF, *settings)
    config = Path("run/config.yaml")
    assert edit[0] in config.read_text()
    config.write_text(config.read_text().replace(*edit))
    before = contents("run")
    result = rlx("resume", "run", "steps=96", "--trust")
    assert result.code == 1 and key in result.err, result.err
    assert contents("run") == before


def assert_strict_json(folder):
    for file in Path(folder).rglob("*.json*"):
        text = file.read_text()
        for document in text.splitlines() if file.suffix == ".jsonl" else [text]:
            json.loads(document, parse_constant=lambda word, f=file: pytest.fail(f"{word} in {f}"))


@family("score", ["nan", "inf"])
def test_a_score_that_is_no_number_stops_the_run(rlx, score):
    result = rlx(*task("Unscored", score=score), *BRIEF, "hydra.run.dir=run")
    assert result.code == 1 and "score" in result.err, result.err
    assert re.search("nan|inf|finite", result.err, re.IGNORECASE)
    assert not Path("run/result.json").exists()
    assert_strict_json("run")


@pytest.mark.slow
def test_a_score_that_is_no_number_fails_its_trial_alone(rlx):
    env = task("Unscored", score="nan", trial="trial-001")
    result = rlx(*SEARCH, *env, *BRIEF, "sweep.trials=3", "hydra.sweep.dir=search")
    assert result.code == 0, result.err
    finished = {path.parts[1] for path in Path().glob("search/trial-*/*/result.json")}
    assert finished == {"trial-000", "trial-002"}
    assert list(Path("search/trial-001").rglob("error.txt"))
    assert_strict_json("search")


OWN_FILES = {
    "own_network.py": (
        "import own_sizes\n"
        "from rlx.networks import Encoder\n\n"
        "class Mine(Encoder):\n"
        "    def __init__(self, space, gain: float):\n"
        "        super().__init__()\n"
        "        self.features, self.gain = 3, gain * own_sizes.GAIN\n\n"
        "    def forward(self, observations):\n"
        "        return observations.flatten(1) * self.gain\n"
    ),
    "own_sizes.py": "GAIN = 1\n",
    "network/mine.yaml": "_target_: own_network.Mine\ngain: 1\n",
}
EDITS = {
    "own_network.py": ("* self.gain", "* self.gain / 2"),
    "own_sizes.py": ("= 1", "= 10"),
    "network/mine.yaml": ("gain: 1", "gain: 10"),
}
MINE = ("--config-dir", "mine", "network=mine", *task("Parrot"), "steps=80", *HASTY)


def forget_own_modules():
    """So that the next command reads them again, as a new process would."""
    for name in ("own_network", "own_sizes"):
        sys.modules.pop(name, None)


@pytest.fixture
def edit(rlx):
    """Writes a user's network under `mine`. Returns a function that edits one of its files."""
    Path("mine/network").mkdir(parents=True)
    for name, text in OWN_FILES.items():
        Path("mine", name).write_text(text)

    def change(name):
        Path("mine", name).write_text(OWN_FILES[name].replace(*EDITS[name]))
        forget_own_modules()

    yield change
    forget_own_modules()


def test_a_run_records_the_users_code_and_its_commit(rlx, edit):
    def git(*words):
        command = [require_program("git"), "-c", "user.name=A", "-c", "user.email=a@example.org"]
        plain = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        return subprocess.check_output([*command, *words], env=plain, text=True).strip()

    train(rlx, *MINE, run="before")
    git("init", "--quiet")
    git("add", "mine")
    git("commit", "--quiet", "--message=Add a network")
    forget_own_modules()
    train(rlx, *MINE, run="after")
    before, after = (read_json(f"{run}/run.json")["code"] for run in ("before", "after"))
    assert (before["commit"], after["commit"]) == (None, git("rev-parse", "HEAD"))
    assert before["digest"] and before["digest"] == after["digest"]


@family("file", ["own_sizes.py", "own_network.py"])
def test_compare_tells_two_versions_of_the_users_code_apart(rlx, edit, file):
    train(rlx, *MINE, "seed=1", run="runs/other seed")
    train(rlx, *MINE, run="runs/before")
    edit(file)
    train(rlx, *MINE, run="runs/after")
    assert rlx("compare", "runs", "--out", "report").code == 0
    rows = list(csv.DictReader(Path("report/comparison.csv").read_text().splitlines()))
    assert sorted((row["seeds"], row["repeated_runs"]) for row in rows) == [("1", "0"), ("2", "0")]
    assert len({row["setting"] for row in rows}) == 2


@pytest.mark.parametrize("file", EDITS)
@pytest.mark.slow
def test_a_search_starts_anew_after_the_users_files_change(rlx, edit, file):
    search = (*MINE[:2], *SEARCH, *MINE[2:], "sweep.trials=1")
    assert rlx(*search).code == 0
    edit(file)
    result = rlx(*search)
    assert result.code == 0, result.err
    assert len(list(Path().glob("outputs/sweeps/*/trial-000"))) == 2


def numbers(text):
    found = re.findall(r"(?<![\w./=-])-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?", text)
    return [float(number.replace(",", "")) for number in found]


def assert_shows(out, word, score):
    """The last line that has the word gives the score to two digits or better."""
    line = [line for line in out.splitlines() if word in line.lower()][-1]
    assert pytest.approx(score, rel=0.01) in numbers(line), line


@family(("low", "high"), [(0.954, 0.956), (0.00041, 0.00043), (500, 500.02)])
def test_a_score_is_printed_with_enough_digits(rlx, low, high):
    trained = train(rlx, *task("Raffle", low=low, high=high), *BRIEF, "eval.episodes=20")
    for out, scores in ((trained, read_json("run/result.json")), evaluate(rlx)):
        assert_shows(out, "interval", scores["score_mean"])
        assert_shows(out, "random", scores["random_score"])
        ends = numbers(re.search(r"interval \S+ to \S+", out)[0])
        assert ends[0] < ends[1] and ends == pytest.approx(scores["score_interval"], rel=0.01)


@pytest.mark.slow
def test_a_grid_prints_enough_digits(rlx):
    out = rlx("-m", *task("Raffle", low=0.955, high=0.955), *BRIEF, "seed=1,2").out
    assert_shows(out, "scored", 0.955)


@pytest.mark.slow
def test_a_search_prints_enough_digits_and_owns_up_to_a_useless_winner(rlx):
    search = (*SEARCH, "sweep.trials=1", "sweep.confirm_seeds=1")
    out = rlx(*search, *task("Raffle", low=0.955, high=0.955), *BRIEF).out
    for word in ("] trial", "won with", "fresh seed"):
        assert_shows(out, word, 0.955)
    assert "no better than random" in out


@pytest.mark.parametrize(("name", "useless"), [("Contrary", True), ("Parrot", False)])
@pytest.mark.slow
def test_a_search_says_whether_its_winner_is_no_better_than_random(rlx, name, useless):
    result = rlx(*SEARCH, "sweep.trials=1", *task(name), *ENOUGH, "eval.times=1")
    assert result.code == 0, result.err
    assert ("no better than random" in result.out) == useless
