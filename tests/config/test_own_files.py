"""A user's own classes and YAML files, in a folder of their own."""

import sys
from pathlib import Path

import pytest
import yaml

from rlx.config import hydra_app
from rlx.config.groups import built_in_groups
from rlx.config.settings import parse
from rlx.config.trust import require_built_in
from tests.commands import SMALL, read_json

EXPERIMENT = """\
# @package _global_
# Réglages
defaults:
  - override /env: invaders
steps: 1e5
replay:
  capacity: 2e4
agent:
  lr: 1e-3
"""

MODULE = """
import numpy as np
from torch import nn
from rlx.agents.dqn import DQN
from rlx.envs.rewards import Reward
from rlx.networks import Encoder
from rlx.preprocess import FrameStep
from tests.cli.odd_envs import Corridor

class Game(Corridor):
    def __init__(self, level: int): self.description = f"level {level}"

class Halve(FrameStep):
    def fit(self, space): return space
    def __call__(self, frame, rng): return frame / 2

class Linear(Encoder):
    def __init__(self, space, width: int):
        super().__init__()
        self.layer, self.features = nn.Linear(1, width), width
    def forward(self, observations): return self.layer(observations.flatten(1))

class Seven(Reward):
    def unscaled(self, outcome): return np.full(len(outcome.scores), 7.0)

class AlwaysRight(DQN):
    def act(self, observations): return np.ones(len(observations), np.int64)
"""

FILES = {
    "own_parts.py": MODULE,
    "env/game.yaml": "_target_: own_parts.Game\nlevel: 2\n",
    "preprocess/halve.yaml": "halve: {_target_: own_parts.Halve}\n",
    "network/linear.yaml": "_target_: own_parts.Linear\nwidth: 4\n",
    "reward/seven.yaml": "defaults: [native, _self_]\n_target_: own_parts.Seven\n",
    "agent/right.yaml": "defaults: [dqn, _self_]\n_target_: own_parts.AlwaysRight\n",
}


def write(name, content):
    path = Path("mes fichiers à moi", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return "--config-dir", path.parts[0]


def test_every_kind_of_part_can_be_the_users_own(rlx):
    for name, text in FILES.items():
        flags = write(name, text.encode())
    choices = ["env=game", "preprocess=halve", "network=linear", "reward=seven", "agent=right"]
    result = rlx(*flags, *choices, "steps=80", *SMALL, "hydra.run.dir=run")
    assert "Playing level 2" in result.out, result
    assert read_json("run/result.json")["score_mean"] == 1
    length, _, reward = Path("run/episodes.csv").read_text().splitlines()[1].split(",")[2:]
    assert float(reward) == 7 * int(length)

    sys.path.remove(str(Path(flags[1]).resolve()))
    del sys.modules["own_parts"]
    assert rlx("resume", "run", "steps=160", "--trust").code == 0
    assert "env.level='x'" in rlx(*flags, *choices, "env.level=x").err


@pytest.mark.parametrize(
    "saved",
    [
        EXPERIMENT.encode(),
        EXPERIMENT.replace("\n", "\r\n").encode("utf-8-sig"),
        f"# Mine\n---\n{EXPERIMENT}".encode(),
    ],
    ids=["plain", "Notepad", "late header"],
)
def test_yaml_as_people_save_it(rlx, saved):
    flags = write("experiment/mine.yaml", saved)
    settings = parse(hydra_app.compose([*flags, "experiment=mine"]).config)
    assert (settings.steps, settings.replay.capacity) == (100_000, 20_000)
    assert type(settings.steps) is int and settings.agent["lr"] == 0.001
    assert yaml.safe_load(rlx(*flags, "experiment=mine", "--cfg", "job").out)["num_envs"] == 64


@pytest.mark.parametrize(
    ("saved", "phrase"),
    [
        (EXPERIMENT.encode("utf-16"), "not UTF-8"),
        (EXPERIMENT.replace("  lr", "\tlr").encode(), "not valid YAML"),
        (EXPERIMENT.replace("capacity", "capasity").encode(), "'capacity'"),
        (EXPERIMENT.replace("1e-3", "0,001").encode(), "agent.lr='0,001'"),
        (EXPERIMENT.partition("\n")[2].encode(), "# @package _global_"),
        (EXPERIMENT.encode() + b"  gama: 0.5", "'gamma'"),
        (EXPERIMENT.encode() + b"tuned: {gamma: 0.5}", "agent:\n  gamma: 0.5"),
    ],
    ids=["UTF-16", "tab", "misspelt", "decimal comma", "no header", "misspelt option", "tuned"],
)
def test_a_file_that_cannot_be_read_is_explained(rlx, saved, phrase):
    result = rlx(*write("experiment/mine.yaml", saved), "experiment=mine")
    assert result.code == 1 and phrase in result.err, result.err


def test_a_file_with_a_built_in_name_does_not_lose_silently(rlx):
    result = rlx(*write("env/neon.yaml", b"steps: 1"), "env=neon")
    assert result.code == 1 and "Rename the file" in result.err


CHOICES = [(g, name) for g, names in built_in_groups().items() for name in names if g != "sweep"]


@pytest.mark.parametrize(("group", "name"), CHOICES)
def test_every_shipped_config_composes_and_needs_no_trust_unless_it_is_live(group, name):
    needs_id = ["env.id=Any"] * (name in ("gym", "atari"))
    config = hydra_app.compose([f"{group}={name}", *needs_id]).config
    assert parse(config).budget.share(10**9, 10**9) == 1
    if "ScreenEnv" not in config["env"]["_target_"]:
        require_built_in(config)


def test_the_command_line_beats_an_env_and_a_preset_pins_what_defines_it():
    config = hydra_app.compose(["env=invaders", "agent=dqn_classic", "network=blog_mlp"]).config
    assert config["network"]["hidden"] == [100, 100, 100]
    assert config["agent"]["n_step"] == 1 and config["agent"]["munchausen"]["alpha"] == 0
    assert (
        config["agent"]["batch_size"]
        == hydra_app.compose(["env=invaders"]).config["agent"]["batch_size"]
    )
