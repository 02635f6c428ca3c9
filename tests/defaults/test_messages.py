"""A mistake or a mishap gets a quick answer that says what to do."""

import re
import resource
import shutil
import signal
from pathlib import Path

import pytest

from tests.commands import ROOT, read_json, wait_for
from tests.defaults.envs import BRIEF, HASTY, SEARCH, Unlucky, family, task

PARROT = (*task("Parrot"), *BRIEF)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def assert_refused(result, *phrases):
    assert result.code == 1 and "Traceback" not in result.err, result.err
    assert all(phrase in result.err for phrase in phrases), result.err
    assert not list(Path().glob("outputs/*"))


@pytest.fixture
def refusal(rlx, spawn, monkeypatch, tmp_path):
    """What a command says as it fails in a process of its own, which must not import torch."""
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")

    def fence():
        resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
        resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30, 3 * 2**30))

    def run(*argv):
        process = spawn(*argv, preexec_fn=fence)
        lines = process.communicate(timeout=120)[0].splitlines()
        imported = {line.split()[-1] for line in lines if line.startswith("import time:")}
        said = "\n".join(line for line in lines if not line.startswith("import time:"))
        assert process.returncode == 1, f"it went on until it was ended: {said[-300:]}"
        assert "Traceback" not in said and len(said) < 1000, said[-300:]
        assert "rlx" in imported and "torch" not in imported
        assert not list(Path().glob("outputs/*"))
        return said.replace(str(tmp_path), "")

    return run


@family(
    ("command", "limit"),
    [
        (("-m", "seed=range(0,10000000)"), "10000"),
        ((*SEARCH, "sweep.trials=10000000"), "10000"),
        (("-m", "seed=range(0,200)", "agent.n_step=range(1,52)"), "10000"),
        ((*SEARCH, "sweep.seeds=1001"), "1000"),
        ((*SEARCH, "sweep.confirm_seeds=1001"), "1000"),
    ],
    ids=["range", "trials", "product", "seeds", "confirm_seeds"],
    quick=2,
)
def test_too_many_jobs_are_refused_with_the_limit(refusal, command, limit):
    assert limit in re.findall(r"\d+", refusal(*command, *PARROT).replace(",", ""))


def bomb(kind):
    """A few lines for `env.kwargs`, each of which holds the one before nine times."""
    lines = ["a: &a ha"]
    for earlier, name in zip("abcdefghijk", "bcdefghijkl", strict=True):
        reference = f"${{env.kwargs.{earlier}}}"
        value = {
            "aliases": f"&{name} [{', '.join([f'*{earlier}'] * 9)}]",
            "strings": reference * 9,
            "lists": str([reference] * 9),
        }[kind]
        lines.append(f"{name}: {value}")
    if kind != "aliases":
        lines[0] = "a: ha"
    return "  kwargs:\n" + "".join(f"    {line}\n" for line in lines)


LIMIT = r"\d{3}|limit.* \d"


@family("kind", ["aliases", "strings", "lists"], quick=2)
def test_a_file_that_unfolds_without_bound_is_refused(refusal, kind):
    head = "# @package _global_\ndefaults: [gym, _self_]\nenv:\n  id: CartPole-v1\n"
    write("mine/env/huge.yaml", head + bomb(kind))
    assert re.search(LIMIT, refusal("--config-dir", "mine", "env=huge"))


@family(
    ("command", "kind"),
    [("eval", "aliases"), ("resume", "aliases"), ("compare", "aliases"), ("eval", "strings")],
)
def test_a_saved_config_that_unfolds_without_bound_is_refused(refusal, command, kind):
    config = shutil.copytree(ROOT / "tests/data/format-1/run", Path("run")) / "config.yaml"
    config.write_text(config.read_text().replace("  kwargs: {}\n", bomb(kind)))
    assert re.search(LIMIT, refusal(command, "run", *["--trust"] * (command != "compare")))


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        (task("Parrot"), "network.hidden"),
        ((*task("Windfall", analog=True), "agent=td3"), "agent.hidden"),
    ],
    ids=["network", "agent"],
)
def test_a_network_that_cannot_fit_in_memory(rlx, settings, key):
    limits = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (2**40, limits[1]))  # some systems would promise 4 TB
    try:
        result = rlx(*settings, *BRIEF, f"{key}=[1000000,1000000]")
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, limits)
    assert_refused(result, "hidden")


ENV = "env:\n  id: CartPole-v1\n"
HEAD = "# @package _global_\n"
FILES = {
    "a group's choice as a value": (
        {"my.yaml": f"{HEAD}defaults: [gym, _self_]\n{ENV}agent: rainbow\n"},
        ("override /agent: rainbow", "defaults"),
    ),
    "another group's": (
        {"my.yaml": f"{HEAD}defaults: [gym, _self_]\n{ENV}network: mlp\n"},
        ("override /network: mlp", "defaults"),
    ),
    "a file that lists itself": (
        {"my.yaml": f"{HEAD}defaults: [my, _self_]\n{ENV}"},
        ("my", "defaults"),
    ),
    "two that list each other": (
        {
            "my.yaml": f"{HEAD}defaults: [twin, _self_]\n{ENV}",
            "twin.yaml": f"{HEAD}defaults: [my, _self_]\n",
        },
        ("defaults",),
    ),
    "yml": ({"my.yml": f"{HEAD}defaults: [gym, _self_]\n{ENV}"}, ("my.yml", ".yaml")),
    "package global": (
        {"my.yaml": f"# @package global\ndefaults: [gym, _self_]\n{ENV}"},
        ("_global_",),
    ),
}


@pytest.mark.parametrize("mistake", FILES)
def test_a_mistake_in_an_env_file_gets_its_remedy(rlx, mistake):
    files, phrases = FILES[mistake]
    for name, text in files.items():
        write(f"mine/env/{name}", text)
    assert_refused(rlx("--config-dir", "mine", "env=my", "steps=80", *HASTY), *phrases)


def test_text_in_an_observation_is_no_traceback(rlx):
    result = rlx(*task("Briefed"), *BRIEF, "hydra.run.dir=run")
    assert "Traceback" not in result.err
    assert "briefing" in result.out + result.err or Path("run/result.json").exists()


def test_boolean_observations_can_be_checked(rlx):
    result = rlx("check", *task("Switches"))
    assert result.code == 0, result.err


def jam():
    raise LookupError("the gears have jammed")


@pytest.mark.parametrize("step", [60, 95], ids=["in training", "in an evaluation"])
def test_an_env_that_raises_shows_its_own_lines_and_can_be_resumed(rlx, monkeypatch, step):
    Unlucky.arm(monkeypatch, step, jam)
    result = rlx(*task("Unlucky"), *BRIEF, "hydra.run.dir=run")
    assert result.code == 1 and "the gears have jammed" in result.err
    assert re.search(rf"test_messages\.py\D+{jam.__code__.co_firstlineno + 1}\b", result.err)
    assert re.search(r"envs\.py\D+\d+", result.err)
    assert not re.search(r"[/\\](lightning|hydra)[/\\]", result.err), result.err
    assert "rlx resume" in result.err
    assert rlx("resume", "run", "--trust").code == 0
    assert read_json("run/result.json")["env_steps"] == 80


@pytest.mark.slow
def test_a_disk_that_is_full_at_the_first_save_leaves_the_folder_free(rlx, spawn):
    def no_room_for_a_checkpoint():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    command = (*PARROT, "network.hidden=[128,128]", "hydra.run.dir=run")
    process = spawn(*command, preexec_fn=no_room_for_a_checkpoint)
    output = process.communicate(timeout=120)[0]
    assert process.returncode == 1 and "disk is full" in output and "Traceback" not in output
    assert "rlx resume" not in output
    again = rlx(*command)
    assert again.code == 0, again.err


@pytest.mark.slow
def test_the_first_ctrl_c_on_a_hung_env_is_answered(rlx, spawn):
    log = Path("output.log")
    with log.open("w") as output:
        process = spawn(*task("Hangs"), *BRIEF, "steps=8000", stdout=output)
    wait_for(Path("hanging").exists, process)
    process.send_signal(signal.SIGINT)
    wait_for(lambda: re.search(r"(?is)stopping.*ctrl\+c", log.read_text()), process, seconds=10)

    def press_again():
        process.send_signal(signal.SIGINT)
        return process.poll() is not None

    wait_for(press_again, seconds=30)
    assert process.returncode in (128 + signal.SIGINT, -signal.SIGINT)
