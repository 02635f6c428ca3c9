"""`hparams:` in a user's env file, as the command line composes it."""

from pathlib import Path

import pytest
import yaml

from tests.commands import SMALL

CORRIDOR = "env: {_target_: tests.cli.odd_envs.Corridor}\n"
HPARAMS = "hparams:\n  dqn: {gamma: 0.5, n_step: 7, target: {every: 3}}\n  a2c: {gamma: 0.6}\n"


def write(name, text):
    file = Path("mine", f"{name}.yaml")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("# @package _global_\n" * name.startswith("env/") + text)


@pytest.fixture
def agent(rlx):
    """The agent's settings that a command gives. `env=game` has hyperparameters."""
    write("env/game", CORRIDOR + HPARAMS)
    write("env/bare", CORRIDOR)

    def compose(*settings):
        result = rlx("--config-dir", "mine", *settings, "--cfg", "job", "--resolve")
        assert result.code == 0, result.err
        return yaml.safe_load(result.out)["agent"]

    return compose


def test_one_file_serves_each_agent_separately(agent):
    dqn = agent("env=bare")
    own = {"gamma": 0.5, "n_step": 7, "target": dqn["target"] | {"every": 3}}
    assert agent("env=game") == dqn | own
    assert agent("env=game", "agent=a2c") == agent("env=bare", "agent=a2c") | {"gamma": 0.6}
    assert agent("env=game", "agent=ppo") == agent("env=bare", "agent=ppo")


def test_a_run_trains_with_them(rlx, agent):
    result = rlx("--config-dir", "mine", "env=game", "steps=80", *SMALL, "hydra.run.dir=run")
    assert result.code == 0, result.err
    assert yaml.safe_load(Path("run/config.yaml").read_text())["agent"]["gamma"] == 0.5


@pytest.mark.parametrize("parent", ["invaders", "game"], ids=["built-in", "own"])
def test_they_are_inherited_from_an_env(agent, parent):
    write("env/child", f"defaults: [{parent}, _self_]\nhparams: {{dqn: {{n_step: 9}}}}\n")
    inherited = agent(f"env={parent}")
    assert inherited["gamma"] != agent("env=bare")["gamma"]
    assert agent("env=child") == inherited | {"n_step": 9}
    assert agent("env=child", "agent=a2c") == agent(f"env={parent}", "agent=a2c")


def test_they_are_inherited_from_the_live_recipe(agent):
    write("env/child", f"defaults: [/live_game]\n{CORRIDOR}hparams: {{dqn: {{n_step: 9}}}}\n")
    dqn = agent("env=child")
    assert (dqn["n_step"], dqn["gamma"], dqn["steps_per_update"]) == (9, 0.9, 0.5)
    assert agent("env=child", "agent=a2c")["return_scale"] is None


def test_they_lose_to_what_a_preset_pins_and_to_the_command_line(agent):
    classic = agent("env=game", "agent=dqn_classic")
    assert (classic["n_step"], classic["gamma"]) == (1, 0.5)
    given = agent("env=game", "agent.gamma=0.7")
    assert (given["n_step"], given["gamma"]) == (7, 0.7)


def test_they_may_have_a_file_of_their_own(agent):
    write("hparams/dqn/bare", "gamma: 0.5\nn_step: 7\ntarget: {every: 3}\n")
    assert agent("env=bare") == agent("env=game")


def test_an_unknown_agent_is_refused(rlx):
    write("env/game", CORRIDOR + HPARAMS.replace("dqn", "dqnn"))
    result = rlx("--config-dir", "mine", "env=game")
    assert result.code == 1 and "has 'dqnn'. Did you mean 'dqn'" in result.err
    assert not list(Path().glob("outputs/*"))
