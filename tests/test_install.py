"""rlx as users get it: by the README's commands, or from a wheel or git, away from the checkout."""

import os
import re
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

from tests.commands import ROOT, TINY_NEON, read_json, require_program

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
ORIGINS = """
from importlib.metadata import entry_points
import rlx, rlx_conf
print(rlx.__file__, rlx_conf.__file__, sep="\\n")
for point in entry_points(group="hydra.plugins"):
    if point.dist.name == "rlx":
        print(point.dist.locate_file(point.name))
"""
OWN_ENV = """# @package _global_
env: {_target_: rlx.envs.gym_task.GymTask, id: CartPole-v1, kwargs: {}}
hparams: {dqn: {lr: 0.00123}}
"""


def output(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def users_environment():
    """Without what CI, pytest or this checkout's Python has set."""
    ours = re.compile("CI|VIRTUAL_ENV|PYENV_(VERSION|DIR)|WANDB_SERVICE|PYTHONPATH|PYTEST_.*")
    return {key: value for key, value in os.environ.items() if not ours.fullmatch(key)}


def test_every_package_and_config_group_is_shipped():
    files = [*ROOT.glob("rlx/**/*.py"), *ROOT.glob("conf/**/*.yaml")]
    folders = {".".join(file.parent.relative_to(ROOT).parts) for file in files}
    wanted = {f"rlx_{name}" if name.startswith("conf") else name for name in folders}
    assert "rlx_conf.hparams.dqn" in wanted
    assert set(PROJECT["tool"]["setuptools"]["packages"]) == wanted


def test_imports_keep_to_the_layers():
    report = output(Path(sysconfig.get_path("scripts"), "lint-imports"), "--no-cache", cwd=ROOT)
    assert f"{len(PROJECT['tool']['importlinter']['contracts'])} kept, 0 broken" in report


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_from_an_empty_folder(tmp_path, source):
    """Installs the committed tree in a new environment, which borrows this one's dependencies."""
    venv, empty, package = tmp_path / "venv", tmp_path / "empty", f"git+{ROOT.as_uri()}"
    python, rlx = venv / "bin/python", venv / "bin/rlx"
    if source == "wheel":
        output("git", "clone", ROOT, tmp_path / "clone")
        output(sys.executable, "-m", "build", tmp_path / "clone")  # by way of the sdist
        (package,) = tmp_path.glob("clone/dist/*.whl")
    output(sys.executable, "-m", "venv", "--without-pip", venv)
    output(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", package)
    # Python runs no .pth file in a folder that is added so, which keeps the checkout out of reach.
    (site,) = venv.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    empty.mkdir()
    there = {"cwd": empty, "env": users_environment()}

    origins = [*map(Path, output(python, "-c", ORIGINS, **there).splitlines())]
    assert all(path.is_relative_to(site) for path in origins), origins
    plugins = PROJECT["project"]["entry-points"]["hydra.plugins"]
    assert {path.name for path in origins[2:]} == plugins.keys()
    # A missing file of hyperparameters would be no error: they are optional.
    shipped, written = (
        {file.relative_to(folder) for file in folder.rglob("*.yaml")}
        for folder in (site / "rlx_conf", ROOT / "conf")
    )
    assert shipped == written

    assert "stand-in" in output(rlx, "agent=dqn", *TINY_NEON, **there)
    search = ("sweep=optuna", "sweep.trials=1", "sweep.confirm_seeds=0")
    assert "won with" in output(python, "-m", "rlx", "-m", *search, *TINY_NEON, **there)
    assert "comparison.html" in output(python, "-m", "rlx", "compare", "outputs", **there)

    (tmp_path / "mine/env").mkdir(parents=True)
    (tmp_path / "mine/env/pole.yaml").write_text(OWN_ENV)
    small = [line for line in TINY_NEON if line != "env=neon"]
    output(rlx, "--config-dir", tmp_path / "mine", "env=pole", *small, "hydra.run.dir=own", **there)
    assert "lr: 0.00123" in (empty / "own/config.yaml").read_text()


@pytest.mark.slow
def test_the_readmes_commands_work_in_a_fresh_clone_on_python_3_15(tmp_path):
    """Downloads every dependency, trains at full size and runs the quick tests."""
    clone, first_on_path, env = tmp_path / "clone", tmp_path / "bin", users_environment()
    output("git", "clone", ROOT, clone)
    blocks = re.findall(r"(?ms)^```\w*\n(.*?)^```$", (clone / "README.md").read_text())
    train, test = (next(b for b in blocks if word in b) for word in ("env=neon", "pytest"))

    # The interpreter itself, asked for outside the clone: a shim would follow .python-version.
    ask = require_program("python3.15"), "-c", "import sys; print(sys.executable)"
    first_on_path.mkdir()
    (first_on_path / "python3").symlink_to(output(*ask, cwd=tmp_path, env=env).strip())
    there = {"cwd": clone, "env": env | {"PATH": f"{first_on_path}{os.pathsep}{env['PATH']}"}}

    output("bash", "-ec", train, **there)
    (run,) = (file.parent for file in clone.glob("outputs/**/run.json"))
    assert read_json(run / "run.json")["versions"]["python"].startswith("3.15.")
    assert read_json(run / "result.json")["score_mean"] >= 590
    assert re.search(r"\d+ passed", output("bash", "-ec", test, **there))
