"""`rlx compare`, on folders laid out as training leaves them."""

import base64
import csv
import json
import re
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
import yaml

from rlx.cli.main import main
from rlx.config import hydra_app
from rlx.report.compare.plots import COLOURS, Axis, align
from rlx.report.compare.runs import find_runs
from tests.browser import report_of

CARTPOLE = {"_target_": "rlx.envs.gym_task.GymTask", "id": "CartPole-v1", "kwargs": {}}
NEON = {"_target_": "rlx.envs.neon.NeonEnv", "track": "random", "width": 640}
PAGE, CSV = Path("out/comparison.html"), Path("out/comparison.csv")
serial = count()


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(score=1.0, *, curve=(), choices=None, typed=(), at=None, **config):
    """A run folder. Without a score it is unfinished."""
    number = next(serial)
    path = Path(at or f"runs/{number:04}")
    path.mkdir(parents=True)
    record = {"format": 1, "id": str(number), "choices": choices or {}, "overrides": list(typed)}
    (path / "run.json").write_text(json.dumps(record))
    config = {"seed": 0, "env": CARTPOLE} | config
    (path / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    lines = ["env_steps,train_seconds,score_mean", *(",".join(map(str, row)) for row in curve)]
    (path / "evaluations.csv").write_text("\n".join(lines) + "\n")
    if score is not None:
        steps = max([100, *(row[0] for row in curve)])
        result = {"score_mean": score, "env_steps": steps, "train_seconds": 2, "random_score": 0}
        (path / "result.json").write_text(json.dumps(result))
    return path


def save_seeds(scores, **config):
    return [save(score, seed=seed, **config) for seed, score in enumerate(scores)]


def save_composed(*typed, score=1.0):
    """With the config that this command line really gives."""
    config = hydra_app.compose(list(typed)).config
    chosen = dict(line.split("=") for line in typed if re.match("(env|agent|reward)=", line))
    return save(score, choices={"agent": "dqn"} | chosen, typed=typed, **config)


def compare(*folders):
    main(["compare", *map(str, folders or ["runs"]), "--out", "out"])
    with CSV.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def column(rows, name):
    return [row[name] for row in rows]


def refusal(capsys, *argv):
    with pytest.raises(SystemExit, match="1"):
        main(["compare", *argv])
    return capsys.readouterr().err


def plots():
    return [base64.b64decode(x).decode() for x in re.findall(r'base64,([^"]+)', PAGE.read_text())]


def test_ranks_settings_over_their_seeds(capsys):
    save_seeds([-9, -3, -2, -1], agent={"lr": 0.1})
    save_seeds([0, 10, 20, 1000], agent={"lr": 0.2})
    best, other = compare()
    assert (best["setting"], best["seeds"], best["iqm"]) == ("agent.lr=0.2", "4", "15")
    assert (best["mean"], best["iqm_low"], best["iqm_high"]) == ("257.5", "0", "1000")
    assert (other["iqm"], other["chance_beats_best"], other["verdict"]) == ("-2.5", "0", "worse")
    assert other["config.agent.lr"] == "0.1"
    assert re.search(
        r"2 +agent.lr=0.1 +4 +-2.50 +-9.00 to -1.00 +0% +worse", capsys.readouterr().out
    )


def test_says_when_seeds_are_too_few(capsys):
    save_seeds([1, 2, 3], steps=1)
    save_seeds([100, 200, 300], steps=2)
    assert compare()[1]["verdict"] == "too few seeds to tell"
    assert "Too few seeds to tell" in capsys.readouterr().out
    assert "Too few seeds to tell" in PAGE.read_text()


def test_ignores_what_does_not_bear_on_results():
    for n in range(2):
        noise = {key: {"x": n} for key in ("wandb", "checkpoint")}
        same_number = [1000, 1e3][n]
        save(seed=n, device=n, threads=n, eval={"video_seconds": n}, steps=same_number, **noise)
    assert column(compare(), "seeds") == ["2"]


def test_an_option_that_older_runs_lack_does_not_part_them():
    save(2, steps=1)
    save(2, steps=1, seed=1, later=None)
    save(1, steps=2, later=None)
    assert [(r["setting"], r["seeds"]) for r in compare()] == [("steps=1", "2"), ("steps=2", "1")]


def test_repeats_of_a_seed_count_as_one():
    for seed, score in [(0, 10), (0, 20), (0, 30), (1, 100)]:
        save(score, seed=seed)
    (row,) = compare()
    assert (row["seeds"], row["repeated_runs"], row["iqm"], row["iqm_low"]) == ("2", "2", "60", "")


def test_finds_each_run_once_and_prefers_the_copy_that_finished():
    run = save(7, at="runs/deep/down/here")
    shutil.copytree(run, "runs/a_backup", ignore=shutil.ignore_patterns("result.json"))
    shutil.copytree(run, "runs/z_copy")
    Path("runs/loop").symlink_to(Path("runs").resolve())
    Path("runs/linked").symlink_to(save(9, seed=1, at="elsewhere").resolve())
    (row,) = compare("runs", run, "runs/../runs")
    assert (row["seeds"], row["repeated_runs"], row["unfinished_runs"]) == ("2", "0", "0")
    assert row["iqm"] == "8"


def test_unfinished_runs_have_a_curve_and_no_score(capsys):
    save(5, steps=1)
    save(None, steps=1, seed=1)
    save(None, steps=2, curve=[(1, 1, 900), (2, 2, 999)])
    finished, pruned = compare()
    assert (finished["iqm"], finished["seeds"], finished["unfinished_runs"]) == ("5", "1", "1")
    assert (pruned["rank"], pruned["iqm"], pruned["verdict"]) == ("", "", "unfinished")
    assert "3 runs (2 unfinished)" in capsys.readouterr().out
    dashed = rf"stroke-dasharray[^>]*stroke: {COLOURS[1]}"
    assert [bool(re.search(dashed, svg)) for svg in plots()] == [True, True]


def test_keeps_games_apart_and_compares_views():
    save(env=CARTPOLE)
    save(env=CARTPOLE | {"id": "Acrobot-v1"})
    for changes in ({}, {"width": 320}, {"track": "fixed"}):
        save(env=NEON | changes, choices={"env": "neon"})
    for window in ("A", "B"):
        save(env={"_target_": "mine.Live", "window": window})
    assert [(row["env"], row["setting"]) for row in compare()] == [
        ("Acrobot-v1", "default"),
        ("CartPole-v1", "default"),
        ("mine.Live env.window=A", "default"),
        ("mine.Live env.window=B", "default"),
        ("neon env.track=fixed", "default"),
        ("neon env.track=random", "env.width=320"),
        ("neon env.track=random", "env.width=640"),
    ]


@pytest.mark.parametrize(
    ("commands", "labels"),
    [
        (["agent=dqn", "agent=rainbow"], ["agent=dqn", "agent=rainbow"]),
        (["", "agent=rainbow agent.lr=0.5"], ["agent=dqn", "agent=rainbow agent.lr=0.5"]),
        (["steps=100000", "steps=200000"], ["steps=100000", "steps=200000"]),
        (
            ["env=neon", "env=neon preprocess.median=null"],
            ["default", "preprocess.median=null"],
        ),
        (["", "env=invaders_pixels"], ["env=invaders", "env=invaders_pixels"]),
        (
            ["reward=shaped agent.gamma=0.5", "reward=shaped agent.gamma=0.6"],
            ["agent.gamma=0.5", "agent.gamma=0.6"],
        ),
        (
            ["agent.lr=0.00012345678 reward.scale=2", "agent.lr=0.5 reward.scale=3"],
            ["agent.lr=0.000123 reward.scale=2", "agent.lr=0.5 reward.scale=3"],
        ),
        (
            ["agent.lr=0.00012345678", "agent.lr=0.00012345679"],
            ["agent.lr=0.00012345678", "agent.lr=0.00012345679"],
        ),
    ],
)
def test_labels_name_causes_and_not_consequences(commands, labels):
    for command in commands:
        env = [] if "env=" in command else ["env=invaders"]
        save_composed(*env, *command.split())
    assert column(compare(), "setting") == labels


def test_a_longer_resume_and_another_order_of_steps_are_other_settings():
    crop, grey = {"crop": {"top": 1}}, {"grey": {"_target_": "Grey"}}
    save(3, steps=200, schedule={"steps": 200}, preprocess=crop | grey)
    save(2, steps=200, schedule={"steps": 100}, preprocess=crop | grey)
    save(1, steps=200, schedule={"steps": 200}, preprocess=grey | crop)
    assert column(compare(), "setting") == [
        "preprocess.(order)=[crop,grey]",
        "schedule.steps=100",
        "preprocess.(order)=[grey,crop]",
    ]


def test_configs_are_data_in_any_line_ending(monkeypatch):
    monkeypatch.setenv("PRIVATE", "leaked")
    save(2, lr=0.001, note="${oc.env:PRIVATE}")
    edited = save(2, lr=0.001, note="${oc.env:PRIVATE}", seed=1) / "config.yaml"
    text = edited.read_text().replace("0.001", "1e-3").replace("\n", "\r\n")
    edited.write_bytes(text.encode("utf-8-sig"))
    save(1, lr=0.001, note="plain")
    first, _ = compare()
    assert (first["setting"], first["seeds"]) == ("note=${oc.env:PRIVATE}", "2")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("run.json", None),
        ("run.json", '{"format": 99}'),
        ("run.json", '{"format": 1, "id": "x", "choices": 3}'),
        ("config.yaml", None),
        ("config.yaml", "a: [1"),
        ("config.yaml", "seed: 1"),
        ("config.yaml", "seed: 1\nseed: 2\nenv: {_target_: x}"),
        ("config.yaml", "seed: 1\nenv: &env {_target_: x, again: *env}"),
        ("config.yaml", "seed: !!python/object/apply:os.getpid []\nenv: {_target_: x}"),
        ("evaluations.csv", "a,b\n1,2\n"),
        ("result.json", ""),
        ("result.json", '{"score_mean": NaN, "env_steps": 1, "train_seconds": 1}'),
    ],
)
def test_a_damaged_run_is_reported_and_skipped(capsys, name, content):
    save(5)
    broken = save(100, seed=1)
    if content is None:
        (broken / name).unlink()
    else:
        (broken / name).write_text(content)
    assert column(compare(), "iqm") == ["5"]
    assert re.search(f"Skipped: {broken}.*{name}", capsys.readouterr().err)
    assert str(broken) in PAGE.read_text()


def test_mistakes_are_explained_and_write_nothing(capsys):
    Path("empty").mkdir()
    assert "No runs under empty" in refusal(capsys, "empty")
    assert "typo is missing" in refusal(capsys, "typo")
    assert "Usage: rlx compare DIR" in refusal(capsys)
    assert list(Path().iterdir()) == [Path("empty")]


def test_the_default_folder_is_fresh_each_time():
    save()
    for _ in range(2):
        main(["compare", "runs"])
    assert len(list(Path("outputs").glob("*/comparison.html"))) == 2


@pytest.mark.parametrize("path", [PAGE, CSV])
def test_replaces_only_its_own_output(capsys, path):
    save(1)
    compare()
    save(3, seed=1)
    assert column(compare(), "iqm") == ["2"]
    path.write_text("my notes")
    assert "did not write it" in refusal(capsys, "runs", "--out", "out")
    assert path.read_text() == "my notes"


def test_the_same_runs_give_the_same_files():
    for seed in range(9):
        save(seed**1.7, seed=seed, curve=[(1, 1, seed**0.5), (2, 2 + seed, seed**1.3)])
    compare()
    before = PAGE.read_bytes(), CSV.read_bytes()
    compare(*sorted(Path("runs").iterdir(), reverse=True))
    assert (PAGE.read_bytes(), CSV.read_bytes()) == before


def test_names_stay_text(capsys):
    name = "<script>alert(1)</script>[/red]$\\frac$:smile:\x1b[2J"
    env = CARTPOLE | {"id": f"={name}"}
    save(-2, env=env, note="@SUM(A1)", bias=-1.5, curve=[(1, 1, 1)])
    save(-3, env=env, note="\t=1+1", bias="-1+2", at="runs/<b>\x07")
    first, second = compare()
    shown = name.replace("\x1b", "\\x1b")
    assert (first["env"], first["config.note"]) == (f"'={shown}", "'@SUM(A1)")
    assert (first["iqm"], first["config.bias"]) == ("-2", "-1.5")
    assert (second["config.note"], second["config.bias"]) == ("\\t=1+1", "'-1+2")
    assert shown in capsys.readouterr().out
    page = PAGE.read_text()
    assert "&lt;script&gt;" in page
    assert "runs/&lt;b&gt;\\x07" in page
    assert not re.search("<script|\x1b|\x07", page)


def test_curves_of_unlike_cadence_and_length_meet_where_all_have_data():
    save(seed=0, curve=[(0, 0, 0), (100, 1, 10)])
    save(seed=1, curve=[(50, 5, 1), (75, 6, 2), (175, 7, 6)])
    seeds = [[run] for run in find_runs([Path("runs")]).runs]
    by_steps = align(seeds, Axis.STEPS)
    assert by_steps.x.tolist() == [50, 75, 100]
    assert by_steps.scores.tolist() == [[5, 7.5, 10], [1, 2, 3]]
    assert [x.tolist() for x in by_steps.loose_ends] == [[[0, 0], [50, 5]], [[100, 3], [175, 6]]]
    by_seconds = align(seeds, Axis.SECONDS)
    assert len(by_seconds.x) == 0
    assert [line[:, 0].tolist() for line in by_seconds.loose_ends] == [[0, 1], [5, 6, 7]]


def test_many_settings_say_what_is_left_out(capsys):
    for n in range(30):
        save(n, steps=n, curve=[(1, 1, 0), (2, 2, n)])
    assert len(compare()) == 30
    assert "10 more settings" in capsys.readouterr().out
    page = PAGE.read_text()
    assert "Grey: 22 other settings" in page
    assert page.count('class="strip"') == 30


def test_needs_neither_torch_nor_a_unicode_terminal(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    save(curve=[(1, 1, 1)], env=CARTPOLE | {"id": "Zoë-v0"})
    code = (
        "import sys; from rlx.cli.main import main; main(['compare', 'runs']);"
        "assert not {'torch', 'lightning', 'wandb'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_the_page_loads_in_chromium(tmp_path):
    save_seeds([1, 2, 3], note="<img src=x>", curve=[(1, 1, 0), (2, 2, 5)])
    save_seeds([4, 5, 6], note="plain", curve=[(1, 1, 0), (2, 2, 9)])
    compare()
    # The page forbids scripts, so a frame around it reports what the browser made of it.
    seen = report_of(
        f'<iframe src="{PAGE.as_posix()}" width="1200" onload="const page = this.contentDocument;'
        "report({text: page.body.innerText,"
        'drawn: [...page.images].map(image => image.naturalWidth > 0)})"></iframe>',
        tmp_path,
    )
    assert seen["drawn"] == [True, True]
    assert "src=x>" in seen["text"]
    assert "Too few seeds to tell" in seen["text"]
