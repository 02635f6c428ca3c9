"""rlx from Python."""

import os
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import gymnasium as gym
import hydra
import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Dict, Discrete, MultiDiscrete
from gymnasium.utils.env_checker import check_env
from lightning.pytorch import Callback
from lightning.pytorch.callbacks import EarlyStopping, ModelCheckpoint
from lightning.pytorch.loggers import CSVLogger

import rlx as api
from rlx.agents.dqn import DQN, DQNOptions
from rlx.config.user_code import describe_code
from rlx.envs.python_env import describe_env
from rlx.errors import RlxError
from rlx.training.evaluator import Evaluator
from tests.commands import SMALL, TINY_CARTPOLE, assert_same_run, read_rows
from tests.toys import Static

pytestmark = pytest.mark.usefixtures("rlx")


def cartpole(**options):
    return gym.make("CartPole-v1", **options)


def train(env="CartPole-v1", *agent, **options):
    return api.train(env, *agent, overrides=SMALL, **{"steps": 400} | options)


def test_an_id_a_function_and_a_thread_give_the_command_lines_run(rlx):
    rlx(*TINY_CARTPOLE, "hydra.run.dir=typed")
    with ThreadPoolExecutor(1) as pool:
        runs = train(), train(lambda: cartpole()), pool.submit(train).result()
    for run in runs:
        assert run.folder.parent.name == "outputs"
        assert_same_run(run.folder, Path("typed"))


def test_a_run_gives_its_score_its_curves_and_its_policy():
    run = train(seed=np.int64(3), eval={"episodes": 4}, network="mlp", run_dir="é, (1)")
    assert run.folder == Path("é, (1)") and run.result["eval_episodes"] == 4
    for name, columns in run.history.items():
        rows = read_rows(run.folder / f"{name}.csv")
        for column, values in columns.items():
            np.testing.assert_array_equal(values, [row[column] for row in rows])
    assert run.history["evaluations"]["env_steps"].tolist() == [200, 400]
    assert api.evaluate(run)["score_mean"] == run.score
    seen = np.random.default_rng(0).normal(size=(50, 4))
    assert run.policy(seen).tolist() == [api.load_policy(run.folder)(one) for one in seen[:5]] + [
        run.policy(one) for one in seen[5:]
    ]


def test_an_env_object_is_one_copy_and_stays_open():
    env, closed = cartpole(), []
    env.close = lambda: closed.append(True)
    run = train(env)
    episodes = run.history["episodes"]
    assert episodes["length"].sum() <= 400 and episodes["env_steps"][0] == episodes["length"][0]
    assert not closed
    with pytest.raises(RlxError, match="one env object"):
        train(env, num_envs=4)


def test_a_run_on_a_function_needs_the_same_env_again(rlx):
    run = train(lambda: cartpole(), run_dir="run")
    assert api.load_policy("run")(np.zeros(4, np.float32)) in (0, 1)
    assert "env=..." in rlx("resume", "run", "steps=800").err
    with pytest.raises(RlxError, match="not the env"):
        api.resume(run, env=lambda: cartpole(max_episode_steps=9), steps=800)
    assert api.resume("run", env=cartpole, steps=800).result["env_steps"] == 800
    train(lambda: cartpole(sutton_barto_reward=True), run_dir="other")
    assert rlx("compare", "run", "other").out.count("1 setting, 1 run") == 2


@dataclass(frozen=True)
class MarkedOptions(DQNOptions):
    mark: float = 1


class Marked(DQN):
    Options = MarkedOptions

    def update(self, batch, clock):
        super().update(batch, clock)
        self.log("mark", self.options.mark)


def test_a_subclass_is_an_agent():
    run = api.train("CartPole-v1", Marked, overrides=[*SMALL, "agent.mark=7"], steps=80)
    assert run.history["training"]["mark"][-1] == 7


def test_lightnings_own_callbacks_and_loggers_work():
    stop = EarlyStopping("eval/score_mean", mode="max", stopping_threshold=0)
    keep = ModelCheckpoint("kept", monitor="eval/score_mean", mode="max")
    run = train(callbacks=[stop, keep], loggers=[CSVLogger("logs")])
    assert run.result["env_steps"] == 200
    assert torch.load(keep.best_model_path)["global_step"] == run.result["updates"] > 0
    (logged,) = Path("logs").rglob("metrics.csv")
    assert read_rows(logged)[-1]["eval/score_mean"] == run.history["evaluations"]["score_mean"][0]
    assert api.resume(run).result["env_steps"] == 400


class Interrupt(Callback):
    def on_train_batch_end(self, *_):
        os.kill(os.getpid(), signal.SIGINT)


def test_ctrl_c_saves_and_then_interrupts():
    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        train(callbacks=[Interrupt()], run_dir="cut")
    assert signal.getsignal(signal.SIGINT) is handler
    assert_same_run(api.resume("cut").folder, train().folder)


def test_the_callers_state_is_left_alone(monkeypatch):
    monkeypatch.delenv("WANDB_MODE")

    def state():
        streams = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
        return *streams, torch.get_rng_state().tolist(), os.environ.get("WANDB_MODE")

    with hydra.initialize_config_dir(str(Path.cwd())):
        before = state()
        api.train("CartPole-v1", overrides=[*SMALL, "wandb.mode=offline"], steps=80)
        assert state() == before
        assert hydra.compose(overrides=["+mine=1"]) == {"mine": 1}


def test_a_notebook_can_define_its_own_env_and_agent(tmp_path):
    cell = (
        "import gymnasium, rlx\nfrom rlx.agents.dqn import DQN\nclass Mine(DQN): pass\n"
        f"run = rlx.train(lambda: gymnasium.make('CartPole-v1'), Mine, steps=80, overrides={SMALL})"
        "\nprint('steps', rlx.resume(run, env=lambda: gymnasium.make('CartPole-v1'), steps=160)"
        ".result['env_steps'])"
    )
    done = subprocess.run([sys.executable, "-c", cell], capture_output=True, text=True)
    assert done.stdout.endswith("steps 160\n") and not done.stderr, done.stderr


def test_a_batch_keeps_each_envs_frames_apart():
    pictures = Box(0, 255, (16, 16, 3), np.uint8, seed=0)
    policy = train(lambda: Static(pictures), steps=80).policy
    frames = np.array([[pictures.sample() for _ in range(2)] for _ in range(3)])
    policy.see(frames[0])
    policy.reset([False, True])
    np.testing.assert_array_equal(policy.see(frames[1]), [frames[:2, 0], frames[[1, 1], 1]])
    assert policy(frames[2]).shape == (2,)


def test_a_batch_may_be_structured_as_a_vector_env_gives_it():
    def make():
        return Static(Dict(a=Discrete(3), b=Box(0, 1, (2,))), Dict(x=MultiDiscrete([2, 3])))

    policy = api.load_policy(train(make, steps=80).folder)
    envs = gym.vector.SyncVectorEnv([make] * 3)
    assert policy(envs.reset(seed=0)[0]) in envs.action_space
    assert policy(make().reset(seed=0)[0]) in envs.single_action_space


@pytest.mark.parametrize("name", ["neon", "invaders", "invaders_pixels", "CartPole-v1"])
@pytest.mark.filterwarnings("ignore")
def test_any_env_is_a_gymnasium_env_with_a_score(name):
    env = api.make_env(name)
    check_env(env, skip_render_check=True)
    env.reset(seed=0)
    assert env.step(0)[4]["score"] == (name == "CartPole-v1")


@pytest.mark.parametrize(
    ("env", "options", "phrase"),
    [
        ("neno", {}, "'neon'"),
        ("CartPol-v1", {}, "'CartPole-v1'"),
        ("neon", {"stpes": 5}, "'steps'"),
        ("neon", {"overrides": "steps=5"}, "is a list"),
        ("neon", {"agent": "ppo", "replay": {"capacity": 50}}, "has no effect"),
        ("neon", {"gamma": 0.9}, "overrides="),
        ("neon", {"callbacks": [print]}, "Callback objects"),
        ("neon", {"agent": int}, "derive it"),
        (lambda: gym.make_vec("CartPole-v1"), {}, "one copy"),
        (cartpole, {"overrides": ["+env.kwargs.x=1"]}, "comes from Python"),
    ],
)
def test_a_mistake_is_explained_and_leaves_nothing(env, options, phrase):
    with pytest.raises(RlxError, match=phrase):
        api.train(env, **options)
    assert not Path("outputs").exists()


class Long(Static):
    """Pays only when its fiftieth step ends it."""

    def __init__(self, cash=0):
        super().__init__()
        self.cash = cash

    def step(self, action):
        self.cash += 1
        observation, *_ = super().step(action)
        return observation, float(self.time == 50), self.time == 50, False, {}


def test_evaluating_on_a_single_copy_cuts_no_episode_short_and_resumes_exactly(monkeypatch):
    options = {"steps": 600, "eval": {"times": 20, "episodes": 1}}
    whole = train(Long(), **options)
    assert whole.history["episodes"]["length"].tolist() == [50] * 12
    assert whole.history["evaluations"]["env_steps"].tolist() == [*range(50, 601, 50)]

    play, env = Evaluator.play, Long()

    def interrupted(*arguments):
        monkeypatch.setattr(Evaluator, "play", play)
        os.kill(os.getpid(), signal.SIGINT)
        return play(*arguments)

    monkeypatch.setattr(Evaluator, "play", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(env, run_dir="cut", **options)
    assert_same_run(api.resume("cut", env=env).folder, whole.folder)


def test_envs_that_differ_in_an_argument_are_told_apart():
    def lake(first_row):
        return gym.make("FrozenLake-v1", desc=[first_row, "FG"])

    def sticky(chance):
        return gym.wrappers.StickyAction(cartpole(), chance)

    for make, one, other in ((lake, "SF", "SH"), (sticky, 0.1, 0.9), (Long, 1, 2)):
        assert describe_env(make(one)) == describe_env(partial(make, one))
        assert describe_env(make(one)) != describe_env(make(other))


def test_an_edit_to_a_class_in_a_notebook_changes_the_codes_digest(monkeypatch):
    digests = []
    for cell in ("return 1", "return 1  # the same", "return 2"):
        exec(f"class Mine:\n    def loss(self): {cell}", names := {})
        monkeypatch.setattr("__main__.Mine", names["Mine"], raising=False)
        digests.append(describe_code([{"agent": {"_target_": "__main__.Mine"}}])["digest"])
    assert digests[0] == digests[1] != digests[2]


def test_a_policy_loads_without_the_secret_that_its_env_needed(monkeypatch):
    monkeypatch.setenv("LIMIT", "20")
    run = train(**{"+env.kwargs.max_episode_steps": "${oc.decode:${oc.env:LIMIT}}"})
    assert (
        api.evaluate(
            run, env="CartPole-v1", eval={"episodes": 2}, overrides=["eval.video_seconds=0"]
        )["eval_episodes"]
        == 2
    )
    monkeypatch.delenv("LIMIT")
    assert api.load_policy(run)(np.zeros(4)) in (0, 1)
