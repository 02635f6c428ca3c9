"""What a run has earned is never lost, and what is secret is never stored."""

import csv
import re
import shutil
import signal
from contextlib import chdir
from pathlib import Path

import pytest
import yaml

from tests.commands import ROOT, invoke, read_json, wandb_records
from tests.defaults.envs import BRIEF, DQN, SEARCH, SILENT, Unlucky, family, task

TABLES = ("episodes.csv", "training.csv", "evaluations.csv")


def succeed(*argv):
    result = invoke(*argv)
    assert result.code == 0, result.err
    return result


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


@family(
    "damage",
    [lambda file: file.write_bytes(file.read_bytes()[:-1000]), Path.unlink],
    ids=["truncated", "missing"],
)
def test_a_lost_best_policy_comes_back_on_resume(rlx, damage):
    settings = (*task("Contrary"), *DQN, "steps=400", "eval.every=80", "eval.episodes=8", *SILENT)
    succeed(*settings, "hydra.run.dir=run")
    before = read_json("run/result.json")
    assert before["score_mean"] > 0 == float(rows("run/evaluations.csv")[-1]["score_mean"])
    damage(Path("run/checkpoints/best.pt"))
    result = succeed("resume", "run", "steps=480", "--trust")
    after = read_json("run/result.json")
    assert after["score_mean"] == before["score_mean"]
    assert after["best_env_steps"] == before["best_env_steps"]
    assert "best.pt" in result.out + result.err


def interrupt():
    signal.raise_signal(signal.SIGINT)
    return 0.0


@family(
    ("mishap", "code"), [(lambda: float("nan"), 1), (interrupt, 130)], ids=["failed", "stopped"]
)
def test_an_extension_that_does_not_end_keeps_the_finished_result(rlx, monkeypatch, mishap, code):
    for seed in range(2):
        succeed(*task("Unlucky"), *BRIEF, f"seed={seed}", f"hydra.run.dir=runs/{seed}")
    finished = [read_json(f"runs/{seed}/result.json") for seed in range(2)]
    Unlucky.arm(monkeypatch, 60, mishap)
    assert rlx("resume", "runs/0", "steps=800", "--trust").code == code
    assert read_json("runs/0/result.json") == finished[0]

    succeed("compare", "runs", "--out", "report")
    (row,) = rows("report/comparison.csv")
    assert (row["rank"], row["seeds"], row["env_steps"]) == ("1", "2", "80")
    assert float(row["mean"]) == pytest.approx(sum(run["score_mean"] for run in finished) / 2)

    succeed("resume", "runs/0", "steps=160", "--trust")
    assert read_json("runs/0/result.json")["env_steps"] == 160


def sort_downwards(text):
    header, *lines = text.splitlines(keepends=True)
    return "".join([header, *reversed(lines)])


def capitalise(text):
    header, newline, rest = text.partition("\n")
    return header.title() + newline + rest


def localise(text):
    return text.replace(",", ";").replace(".", ",")


SAVED = {
    "all at once": lambda text: localise(capitalise(sort_downwards(text))).rstrip(),
    "deleted": None,
    "sorted": sort_downwards,
    "semicolons": localise,
    "with notes": lambda text: text.replace("\n", ",seen\n"),
    "capitals": capitalise,
    "no final newline": str.rstrip,
}
CASES = [(origin, way) for way in SAVED for origin in ("new", "format-1")]
CASES.remove(("format-1", "deleted"))  # its CSVs are all that it has


def save_again(run, way):
    for table in (Path(run, name) for name in TABLES):
        table.write_text(SAVED[way](table.read_text())) if SAVED[way] else table.unlink()


def timeless_tables(run):
    return {name: [row | {"train_seconds": ""} for row in rows(run / name)] for name in TABLES}


def comparison():
    """The files that `compare` makes of the folder `run`."""
    assert succeed("compare", "run", "--out", "report").err == ""
    return {file.name: file.read_text() for file in Path("report").iterdir()}


@pytest.fixture(scope="module")
def untouched(tmp_path_factory):
    """For a new run and a stored one: its folder, its comparison and its tables once resumed."""
    found = {}
    for origin in ("new", "format-1"):
        with chdir(home := tmp_path_factory.mktemp(origin)):
            if origin == "new":
                succeed(*task("Parrot"), *BRIEF, "steps=200", "eval.times=4", "hydra.run.dir=run")
            else:
                shutil.copytree(ROOT / "tests/data/format-1/run", "run")
            shutil.copytree("run", "resumed")
            succeed("resume", "resumed", "steps=240", "--trust")
            found[origin] = home / "run", comparison(), timeless_tables(home / "resumed")
    return found


@family(("origin", "way"), CASES, quick=2)
def test_a_spreadsheet_changes_no_comparison(rlx, untouched, origin, way):
    source, expected, _ = untouched[origin]
    save_again(shutil.copytree(source, "run"), way)
    found = comparison()
    assert [name for name in expected if found[name] != expected[name]] == []


@family(("origin", "way"), CASES, quick=3)
def test_a_spreadsheet_changes_no_resume(rlx, untouched, origin, way):
    source, _, expected = untouched[origin]
    run = shutil.copytree(source, Path("run"))
    save_again(run, way)
    edited = {table.read_bytes() for table in run.glob("*.csv")}
    succeed("resume", run, "steps=240", "--trust")
    assert timeless_tables(run) == expected
    if way != "no final newline":
        assert {file.read_bytes() for file in run.rglob("*.bak")} == edited
    assert list(run.glob("history/*.jsonl"))


SECRETS = {
    "PLAIN": "kumquat-on-the-command-line",
    "NESTED": "medlar-in-a-longer-string",
    "DECODED": "918273645546",
    "FILED": "quince-in-a-file",
    "RELAYED": "sloe-by-way-of-another-key",
}
GUARDED = (
    "--config-dir=mine",
    "env=guarded",
    "+env.kwargs.PLAIN=${oc.env:PLAIN}",
    "+env.kwargs.NESTED='Bearer ${oc.env:NESTED}.'",
    "+env.kwargs.DECODED='${oc.decode:${oc.env:DECODED}}'",
    *BRIEF,
    "wandb.mode=offline",
)


def keep_secrets(monkeypatch):
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    arguments = {
        "FILED": "${oc.env:FILED}",
        "RELAYED": "${oc.env:RELAYED}",
        "copy": "as in ${env.kwargs.RELAYED}",
    }
    env = {"id": task("Guarded")[1].partition("=")[2], "kwargs": arguments}
    Path("mine/env").mkdir(parents=True)
    body = yaml.safe_dump({"defaults": ["gym", "_self_"], "env": env})
    Path("mine/env/guarded.yaml").write_text(f"# @package _global_\n{body}")


def leaks(folder):
    files = {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}
    assert any(file.suffix == ".wandb" for file in files)
    return [
        f"{name} in {file}"
        for file, data in files.items()
        for name, value in SECRETS.items()
        if value.encode() in data + bytes(file)
    ]


def test_a_run_stores_the_reference_to_a_secret_and_never_its_value(rlx, monkeypatch):
    keep_secrets(monkeypatch)
    succeed(*GUARDED, "hydra.run.dir=run")
    assert leaks("run") == []
    succeed("resume", "run", "steps=96", "--trust")
    succeed("eval", "run", "--trust")
    assert leaks("run") == []
    config = Path("run/config.yaml").read_text()
    assert all(f"${{oc.env:{name}}}" in config for name in SECRETS)


@pytest.mark.slow
def test_a_search_stores_no_secret(rlx, monkeypatch):
    keep_secrets(monkeypatch)
    succeed(GUARDED[0], *SEARCH, *GUARDED[1:], "sweep.trials=1")
    assert list(Path().glob("outputs/sweeps/*/best.yaml"))
    assert leaks("outputs") == []


@family("command", [("resume", "run", "steps=96"), ("eval", "run")])
def test_a_variable_that_is_no_longer_set_is_named(rlx, monkeypatch, command):
    monkeypatch.setenv("GATE_CODE", "loquat")
    succeed(*task("Guarded", key="${oc.env:GATE_CODE}"), *BRIEF, "hydra.run.dir=run")
    monkeypatch.delenv("GATE_CODE")
    result = rlx(*command, "--trust")
    assert result.code == 1 and "GATE_CODE" in result.err, result.err


def test_a_number_from_the_environment_is_stored_as_that_number(rlx, monkeypatch):
    settings = (*task("Parrot"), *BRIEF, "seed=${oc.env:SEED}", "agent.lr=${oc.env:RATE}")
    with monkeypatch.context() as shell:
        shell.setenv("SEED", "7")
        shell.setenv("RATE", "0.002")
        succeed(*settings, "hydra.run.dir=run")
    config = yaml.safe_load(Path("run/config.yaml").read_text())
    assert (config["seed"], config["agent"]["lr"]) == (7, 0.002)
    succeed("resume", "run", "steps=96", "--trust")


def test_a_resumed_run_has_one_whole_history_in_wandb(rlx):
    succeed(*task("Parrot"), *BRIEF, "wandb.mode=offline", "hydra.run.dir=run")
    name = read_json("run/run.json")["id"]
    succeed("resume", "run", "steps=160", "--trust")
    assert len(list(Path("run/wandb").glob("offline-run-*"))) == 1
    (records,) = wandb_records("run")
    assert {record["run"]["run_id"] for record in records if record["type"] == "run"} == {name}
    history = [record["history"]["item"] for record in records if record["type"] == "history"]
    steps = [row["_step"] for row in history]
    assert steps == sorted(set(steps))
    for table, key in (("training.csv", "train/updates"), ("evaluations.csv", "eval/score_mean")):
        sent = [row["env_steps"] for row in history if key in row]
        assert sent == [int(row["env_steps"]) for row in rows(f"run/{table}")]


@pytest.mark.parametrize("separator", [",", ".", "\N{NO-BREAK SPACE}"])
def test_an_old_runs_steps_may_have_thousands_separators(rlx, separator):
    run = shutil.copytree(ROOT / "tests/data/format-1/dqn-pixels-finished", Path("run"))
    rlx("compare", run, "--out", "clean")
    table = run / "evaluations.csv"
    text, changes = re.subn(r"(?m)^(\d)(\d{3}),", rf'"\1{separator}\2",', table.read_text())
    table.write_text(text)
    rlx("compare", run, "--out", "saved")
    assert (
        changes
        and len({Path(out, "comparison.html").read_text() for out in ("clean", "saved")}) == 1
    )
