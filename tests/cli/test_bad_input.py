import shutil
import sys
from pathlib import Path

import pytest
import torch

from tests.commands import TINY_CARTPOLE, TINY_NEON, require_modules_for

MISTAKES = {
    "resum x": ["'resum' is not a command", "'resume'"],
    "env=neno": ["env=neno", "'neon'"],
    "agent=rainbw": ["agent=rainbw", "'rainbow'"],
    "agnet=dqn": ["'agnet'", "'agent'"],
    "agent.batchsize=8": ["agent.batchsize", "'agent.batch_size'"],
    "lr=0.1": ["'lr'", "'agent.lr'"],
    "+agent.doubel=true": ["agent.doubel", "'double'"],
    "+agent.epsilon.strat=1": ["agent.epsilon.strat", "'start'"],
    "+stpes=4": ["stpes", "'steps'"],
    "env=invaders reward.weights.deth=1": ["'reward.weights.death'"],
    "env=neon steps 5": ["'steps'", "key=value"],
    "seed=1,2": ["add -m"],
    "steps=[1": ["'steps=[1'"],
    "steps=0": ["steps=0", "greater than 0"],
    "steps=-5": ["steps=-5", "greater than 0"],
    "steps=1.5": ["steps=1.5", "integer"],
    "steps=true": ["steps", "must be a number"],
    "steps=null": ["needs a budget"],
    "num_envs=0": ["num_envs=0"],
    "num_envs=1e9": ["num_envs", "4096"],
    "replay.capacity=0": ["replay.capacity=0"],
    "replay.capacity=40 num_envs=64": ["replay.capacity=40", "at least"],
    "replay.capacity=2e9": ["needs 2.3 TB", "is available"],
    "agent.batch_size=-1": ["agent.batch_size=-1"],
    "agent.batch_size=512 replay.capacity=256": ["batch_size=512", "replay.capacity=256"],
    "agent.lr=fast": ["agent.lr='fast'", "number"],
    "agent.lr=nan": ["agent.lr", "finite"],
    "agent.gamma=1.5": ["agent.gamma=1.5"],
    "agent.loss=l2": ["agent.loss", "'huber' or 'squared'"],
    "network.hidden=[0]": ["network.hidden.0=0"],
    "env.track=fxed": ["env.track", "'fixed'"],
    "preprocess.crop.top=0.9": ["preprocess.crop", "leaves nothing"],
    "preprocess.crop.left=0.1": ["preprocess.crop", "agent.augment.mirror=false"],
    "preprocess.resize.width=4": ["preprocess.resize", "convolution 1"],
    "env=invaders preprocess=paper": ["preprocess.crop", "picture"],
    "env=invaders network=nature_cnn": ["network=mlp"],
    "env=neon reward=blog": ["reward.weights.death", "reward=native"],
    "env=gym": ["env.id has no default"],
    "env=gym env.id=CartPol-v1": ["CartPol-v1", "'CartPole-v1'"],
    "env=gym env.id=nowhere:Task-v0": ["nowhere", "--config-dir"],
    "env=gym env.id=Pendulum-v1": [
        "discrete actions",
        ": agent=a2c, agent=ddpg, agent=ppo, agent=td3.",
    ],
    "env=neon_analog agent=rainbow": ["discrete actions", "agent=td3"],
    "env=invaders agent=ddpg": ["continuous actions", ": agent=a2c, agent=double_dqn, agent=dqn,"],
    "env=gym env.id=tests.cli.odd_envs:Unbounded-v0 agent=a2c": ["finite bounds", "inf"],
    "env=neon_analog agent.hidden=[]": ["agent.hidden", "at least 1"],
    "agent=a2c agent.batch_size=1e12": ["agent.batch_size", "memory"],
    "env=atari env.id=Pongg": ["Pongg", "Pong-v5"],
    "network._target_=os.system": ["os.system", "subclass"],
    "env=neon_drive": ["rlx calibrate"],
    "env=dino num_envs=2": ["num_envs=1"],
    "preprocess=null": ["preprocess=none"],
    "env.id=CartPole-v1": ["env=gym"],
    "env=CartPole-v1": ["env=gym env.id=CartPole-v1"],
    "learning_rate=0.1": ["'agent.lr'"],
    "agent.epsilon=0.1": ["agent.epsilon.start"],
    "wandb.project=my/project": ["wandb.project"],
    "env=gym env.id=CartPole-v1 reward.scale=0": ["reward.scale=0"],
    "env=gym env.id=FrozenLake-v1 +env.kwargs.map_name=5x5": ["env.kwargs", "5x5"],
    "-m agent.lr=1e-3,-1": ["agent.lr=-1"],
    "-m seed=1,2 hydra.run.dir=x": ["hydra.sweep.dir"],
    "tuned.lr=1": ["tuned.lr", "write agent.lr="],
    "eval.every=100 eval.times=3": ["eval.times", "eval.every is set"],
    "env=invaders agent=ppo replay.capacity=5000": ["replay.capacity", "no effect"],
    "agent=TD3": ["Did you mean 'td3'"],
    "agent=a2c agent.epsilon.end=0.1": ["not a setting of this agent"],
    "env=neon_analog agent.hidden=64": ["agent.hidden=64", "square brackets"],
    "~agent.n_step ~agent.noisy": ["agent.n_step, agent.noisy are missing"],
    "experiment=invaders_blog agent=a2c": ["DQN's options", "env=invaders network=blog_mlp"],
    "play env=neon agent=dqn": ["rlx play RUN"],
    "play neon": ["play env=neon"],
    "init_from=nowhere": ["nowhere is missing"],
    "--config-dir nowhere": ["nowhere is not a folder"],
    "check preprocess.crop.top=0.9": ["leaves nothing"],
    "resume nowhere": ["nowhere is missing"],
    "eval .": ["not a run folder"],
    "play env=gym env.id=CartPole-v1": ["env=neon_analog and env=invaders"],
}


def assert_refused(result, *phrases):
    assert result.code == 1, result
    assert result.err.startswith("rlx: ") and len(result.err) < 600, result.err
    assert all(phrase in result.err for phrase in phrases), result.err
    assert "Training for" not in result.out


def contents(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


@pytest.mark.parametrize("command", MISTAKES)
def test_a_mistake_gets_its_cause_and_remedy_and_leaves_no_run(rlx, command, monkeypatch):
    require_modules_for(*command.split())
    monkeypatch.setattr("rlx.training.loop.Loop.run", lambda *_: pytest.fail("training began"))
    assert_refused(rlx(*command.split()), *MISTAKES[command])
    assert not list(Path().glob("outputs/*"))


def test_a_mistake_prints_no_traceback_from_a_real_process(spawn):
    process = spawn("agent.batchsize=8")
    assert len(process.communicate()[0].splitlines()) == 1 and process.returncode == 1


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_a_missing_gpu(rlx):
    assert_refused(rlx("device=cuda"), "device=cuda is not available")


def test_a_missing_extra(rlx, monkeypatch):
    monkeypatch.setitem(sys.modules, "ale_py", None)
    assert_refused(rlx("env=atari", "env.id=Pong"), 'pip install -e ".[atari]"')


def test_a_run_is_never_overwritten(rlx, run):
    before = contents(run)
    assert_refused(rlx(*TINY_NEON, f"hydra.run.dir={run}"), "already holds a run", "rlx resume")
    assert contents(run) == before


def test_nor_is_a_file_of_the_user(rlx):
    Path("config.yaml").write_text("mine")
    assert_refused(rlx(*TINY_NEON, "hydra.run.dir=."), "would overwrite")
    assert Path("config.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("change", "phrase"),
    [("steps=100", "200 are done"), ("agent.lr=1", "cannot change"), ("step=900", "'steps'")],
)
def test_resume_refuses_what_would_make_it_another_run(rlx, run, change, phrase):
    before = contents(run)
    assert_refused(rlx("resume", run, change), phrase)
    assert contents(run) == before


def test_eval_refuses_a_setting_of_training(rlx, run):
    assert_refused(rlx("eval", run, "episodes=7"), "only in training", "eval.episodes")


def flip_a_byte(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)


def from_the_future(file):
    torch.save(torch.load(file, weights_only=True) | {"rlx_format": 99}, file)


def from_another_run(file):
    torch.save(torch.load(file, weights_only=True) | {"run": "other"}, file)


@pytest.mark.parametrize(("command", "name"), [("resume", "last.pt"), ("eval", "best.pt")])
@pytest.mark.parametrize(
    ("damage", "phrase"),
    [
        (Path.unlink, "is missing"),
        (lambda file: file.write_bytes(file.read_bytes()[:-1000]), "truncated"),
        (lambda file: file.write_bytes(b""), "truncated"),
        (flip_a_byte, "damaged"),
        (lambda file: torch.save({"state_dict": {}}, file), "not an rlx checkpoint"),
        (from_the_future, "format version 99"),
        (from_another_run, "another run"),
    ],
    ids=["missing", "truncated", "empty", "flipped", "foreign", "future", "other run"],
)
def test_a_bad_checkpoint(rlx, run, command, name, damage, phrase):
    damage(run / "checkpoints" / name)
    before = contents(run)
    assert_refused(rlx(command, run, *["steps=400"] * (command == "resume")), name, phrase)
    assert contents(run) == before


def test_a_damaged_best_policy_does_not_stop_a_resume(rlx, run):
    (run / "checkpoints/best.pt").write_bytes(b"")
    assert rlx("resume", run, "steps=208").code == 0
    assert rlx("eval", run, "eval.video_seconds=0").code == 0


def test_the_best_policy_is_not_taken_for_a_whole_checkpoint(rlx, run):
    shutil.copy(run / "checkpoints/best.pt", run / "checkpoints/last.pt")
    assert_refused(rlx("resume", run, "steps=400"), "copy of best.pt")


def test_weights_that_do_not_fit(rlx, run):
    assert_refused(rlx("eval", run, "preprocess.resize.width=80"), "does not fit")
    assert_refused(rlx(*TINY_CARTPOLE, f"init_from={run}"), "does not fit")
