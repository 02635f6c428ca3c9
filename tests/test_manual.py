"""Runs what the README and the manual tell their reader to run, at small sizes."""

import itertools
import re
import shlex
import shutil
from pathlib import Path

import pytest

from rlx.cli.help import COMMANDS, help_text
from rlx.games.window import Window
from rlx.sweep import preflight
from tests.commands import QUICK, ROOT, count_lines, read_json, read_rows, require_modules_for
from tests.screen.conftest import display, no_desktop, toy, x_server  # noqa: F401

PAGES = {
    path.name: path.read_text(encoding="utf-8")
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
SAVED_FILE = re.compile(
    r"`([\w/]+\.(?:py|yaml))`[^`\n]*\n\n```\w+\n(.*?)^```", re.DOTALL | re.MULTILINE
)

SCORING = ("eval.episodes=1", "eval.max_steps=3", "eval.video_seconds=0")
TRAINING = (*QUICK, *SCORING, "eval.times=1", "steps=132", "threads=1")
SEARCHING = ("sweep.trials=1", "sweep.confirm_seeds=0")
AT_ONCE = ("+env.safety.countdown=0",)


def commands(text):
    """The words after `rlx` in each command, with continued lines joined and comments left out."""
    lines = text.replace("\\\n", " ").splitlines()
    found = (re.search(r"(?:^\s*|\$ |-m |bin/)rlx( .*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


def blocks(page, languages):
    return [text for language, text in FENCE.findall(PAGES[page]) if language in languages]


def shrunk(words):
    """The same command with a small budget, two values of each list, and no cluster."""
    if words[0] == "resume":
        return [re.sub(r"steps=\d+", "steps=208", word) for word in words]
    if words[0] == "eval":
        return [*words, *SCORING, *AT_ONCE * ("env=neon_screen" in words)]
    if words[0] == "calibrate":
        return [*words, "--after", "5"]
    if words[0] in (*COMMANDS, "--help", "--cfg"):
        return words
    small = (*TRAINING, *SEARCHING * ("sweep=optuna" in words))
    replaced = {line.partition("=")[0] for line in small} | {"hydra.launcher.array_parallelism"}
    kept = [word for word in words if word.partition("=")[0] not in replaced]
    kept = [re.sub(r"^(seed=\d+),.*", r"\1", word) for word in kept]
    if {"env=neon_screen", "env=racer_calibrated"} & set(words):
        small += ("steps=12", "agent.warmup=4", "agent.batch_size=4", "eval.periodic_episodes=1")
    return [*(word.replace("submitit_slurm", "submitit_local") for word in kept), *small]


def save_files(page):
    for name, content in SAVED_FILE.findall(PAGES[page]):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)


def cases():
    for page in PAGES:
        for text in blocks(page, ("", "console")):
            if found := commands(text):
                slow = re.search("racer|neon_screen|hydra/launcher", text)
                marks = [pytest.mark.slow] if slow else []
                yield pytest.param(page, found, marks=marks, id=f"{page}: {' '.join(found[0])}")


@pytest.fixture
def reader(rlx, finished_run, monkeypatch):
    """A folder with a run called RUN, where any window is closed after three frames."""
    shutil.copytree(finished_run[0], "RUN", ignore=shutil.ignore_patterns("wandb"))
    polls = itertools.cycle([True, True, True, False])
    monkeypatch.setattr(Window, "poll", lambda _: next(polls))
    monkeypatch.setattr(preflight, "TIMED_SECONDS", 0)
    return rlx


@pytest.mark.parametrize(("page", "block"), list(cases()))
def test_each_block_of_commands_works_in_order(reader, request, monkeypatch, page, block):
    save_files(page)
    require_modules_for(*itertools.chain(*block))
    if "racer" in str(block):
        request.getfixturevalue("toy")("--state", "play", "--life", 5, "--lamp", "Left")
    elif "neon_screen" in str(block):
        request.getfixturevalue("display")
    else:
        monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    for words in block:
        result = reader(*shrunk(words))
        assert result.code == 0 and result.out, (words, result.err)


def test_the_examples_in_the_help_work(reader):
    examples = commands(re.sub(r"(?<=\S)  .*", "", help_text().partition("Examples:")[2]))
    assert examples
    for words in examples:
        assert reader(*shrunk(words)).code == 0, words


def test_the_example_agent_learns_the_example_game(rlx):
    save_files("extending.md")
    rlx(
        "--config-dir",
        "mine",
        "env=catch",
        "agent=plain",
        *QUICK,
        "eval.episodes=30",
        "hydra.run.dir=run",
    )
    assert read_json("run/result.json")["score_mean"] > 0.9


def test_the_example_idea_learns_its_field_in_under_forty_lines(rlx):
    save_files("extending.md")
    files = Path("mine/predictive.py"), Path("mine/agent/predictive.yaml")
    assert sum(map(count_lines, files)) < 40
    choices = "env=catch", "agent=predictive", "preprocess=auto"
    result = rlx("--config-dir", "mine", *choices, *QUICK, "steps=3000", "hydra.run.dir=run")
    assert result.code == 0, result.err
    rows = [row for row in read_rows("run/training.csv") if row["updates"]]
    assert rows[-1]["offset_loss"] < rows[0]["offset_loss"] / 4


def test_three_lines_of_python_train_an_agent(rlx, capsys):
    example = blocks("python.md", ("python",))[0]
    assert [example] == blocks("README.md", ("python",)) and len(example.split("\n")) - 2 == 3
    exec(example.replace("20_000", "20_000, eval={'times': 2, 'episodes': 5}"), {})
    assert float(capsys.readouterr().out.splitlines()[-1]) > 200


@pytest.mark.parametrize("number", [1, 2])
def test_the_other_python_examples_work(reader, number):
    example = blocks("python.md", ("python",))[number].replace("_000", "00")
    example = example.replace('"agent.n_step=3"', f'"agent.n_step=3", *{QUICK}')
    exec(example, names := {})
    assert names["run"].result["env_steps"] == 2100 if number == 1 else len(names["observations"])


def test_the_python_example_plays_an_episode(reader, capsys):
    (example,) = blocks("runs.md", ("python",))
    exec(example, {})
    assert int(capsys.readouterr().out) >= 0


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        assert (folder / path).exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", PAGES[Path(path).name or page], re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
