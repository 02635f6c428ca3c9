"""Times rlx's commands and Python interface on small and large inputs, and prints a table.

    python experiments/speed/wide.py [--sections start-up updates ...]

Each figure is one short measurement on one thread: enough to see what is out of proportion.
On a busy machine, set SPEED_CPU_TIME=1 to count CPU time instead.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, closing, suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import torch
from omegaconf import OmegaConf
from parts import COMMON, Rig, seconds_per_call
from stopwatch import now

import rlx
from rlx.config import build_env, hardware, saved
from rlx.config.build import make_experiment
from rlx.config.hydra_app import Command
from rlx.config.job import Job
from rlx.config.settings import parse
from rlx.envs.lazy_picture import drawn
from rlx.games.invaders import rules
from rlx.runs.folder import RunFolder

Line = tuple[str, float, str]
"""What was timed, its seconds, and a remark."""

BRIEFLY = 0.4
SHORTEST = ["env=gym", "env.id=CartPole-v1", "steps=8", "eval.episodes=1", "eval.video_seconds=0"]
SHORT_EVALUATION = ["eval.episodes=1", "eval.max_steps=1", "eval.times=1", "eval.video_seconds=0"]
OPTIONS = (
    "agent.double=true",
    "agent.dueling=true",
    "agent.n_step=5",
    "agent.noisy=true",
    "agent.quantiles=16",
    "agent.prioritised=true",
    "agent.munchausen.alpha=0.9",
    "agent.target.tau=0.01 agent.target.every=1",
    "agent.optimizer.name=rmsprop",
    "agent.optimizer.clip_norm=10",
    "agent.optimizer.clip_value=1",
    "agent=rainbow",
    "agent=dqn",
)
PICTURE_OPTIONS = ("agent.augment.mirror=true", "agent.augment.shift=2", "precision=bf16")


def command(label: str, *argv: object, fails: bool = False) -> Line:
    """Run Python in a process of its own, and watch its memory."""
    start, peak, cpu = time.perf_counter(), 0, os.times()
    line = [sys.executable, *map(str, argv)]
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(line, stdout=output, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        seconds = time.perf_counter() - start
        if bool(process.returncode) != fails:
            output.seek(0)
            sys.exit(f"{line} went wrong:\n{output.read().decode()}")
    if now is time.process_time:
        seconds = sum(os.times()[2:4]) - sum(cpu[2:4])
    return label, seconds, f"peak {peak / 1e6:,.0f} MB"


def short_run(name: str, *overrides: str) -> Path:
    """A finished run, made when first asked for."""
    if not Path(name).exists():
        command("", "-m", "rlx", *COMMON, *overrides, f"hydra.run.dir={name}")
    return Path(name)


def game_run(env: str) -> Path:
    return short_run(env, f"env={env}", "steps=64", *SHORT_EVALUATION)


def saved_job(path: Path) -> Job:
    return saved.load_job(RunFolder(path), Command([]), trust=False)


def start_up() -> Iterator[Line]:
    yield command("`rlx --help`", "-m", "rlx", "--help")
    yield command("`import rlx`", "-c", "import rlx")
    yield command("a misspelt key", "-m", "rlx", "agent.lrr=1", fails=True)
    yield command("a value out of range", "-m", "rlx", "agent.lr=-1", fails=True)
    yield command("`import torch`, for scale", "-c", "import torch")
    yield command("the shortest run", "-m", "rlx", *SHORTEST, "threads=1", "hydra.run.dir=first")
    yield command("the same without W&B", "-m", "rlx", *SHORTEST, *COMMON, "hydra.run.dir=second")
    yield command("`load_policy` with imports", "-c", "import rlx; rlx.load_policy('first')")
    for path in (Path("first"), game_run("invaders"), game_run("neon")):
        policy = rlx.load_policy(path)
        envs = build_env.make_envs(parse(saved_job(path).config))
        envs.resize(1)
        envs.reset(row := np.arange(1), row)
        yield "`load_policy`", seconds_per_call(partial(rlx.load_policy, path), 0), envs.description
        call = partial(policy, drawn(envs.observe(row)[0]))
        yield "a policy call", seconds_per_call(call, BRIEFLY), envs.description


def updates() -> Iterator[Line]:
    for env, steps, extra in (("invaders", 4000, ()), ("neon", 150, PICTURE_OPTIONS)):
        plain = None
        for option in ("", *OPTIONS, *extra):
            agent = [] if option.startswith("agent=") else ["agent=dqn_classic"]
            parts = Rig([f"env={env}", *agent, *option.split()])
            parts.play_at_random(steps)
            seconds = seconds_per_call(parts.update, BRIEFLY)
            plain = plain or seconds
            yield f"{env}, {option or 'agent=dqn_classic'}", seconds, f"{seconds / plain:.2f}x"


def agents() -> Iterator[Line]:
    pendulum = "env=gym env.id=Pendulum-v1"
    for setting in (f"{pendulum} agent=td3", f"{pendulum} agent=a2c", "env=invaders agent=a2c"):
        for batch in (32, 512, 8192):
            parts = Rig([*setting.split(), f"agent.batch_size={batch}", "steps=1000000000"])
            seconds = []
            for _ in range(5):
                parts.play_at_random(parts.clock.steps + batch)
                start = now()
                parts.update()
                seconds.append(now() - start)
            yield f"an update, {setting}", np.mean(seconds[3:]), f"batch of {batch:,}"


def sampling() -> Iterator[Line]:
    rng, batch = np.random.default_rng(0), 256
    for capacity in (10_000, 1_000_000):
        for kind in ("uniform", "prioritised"):
            sizes = [f"replay.capacity={capacity}", "num_envs=256", "steps=2000000"]
            sizes += [f"agent.batch_size={batch}"]
            parts = Rig(["env=invaders", *sizes, f"agent.prioritised={kind != 'uniform'}"])
            parts.play_at_random(capacity)
            sample, size = partial(parts.sampler.sample, parts.clock), f"{capacity:,} steps"
            yield f"{kind} batch of {batch}", seconds_per_call(sample, BRIEFLY), size
        prioritise = partial(sample().prioritise, torch.from_numpy(rng.random(batch)))
        yield f"{batch} new priorities", seconds_per_call(prioritise, BRIEFLY), size


def frames() -> Iterator[Line]:
    rng, row = np.random.default_rng(0), np.arange(1)
    for width in (640, 1280, 1920, 3840):
        parts = Rig(["experiment=neon_paper", f"env.width={width}"])
        raw, pixels = [drawn(parts.envs.observe(row)[0])], width * width * 9 / 16
        for label, call in (
            ("the paper's chain", partial(parts.chain.frames, raw, rng)),
            ("drawing Neon whole", partial(drawn, parts.envs.observe(row)[0])),
            (
                "drawing its crop, and the chain",
                partial(parts.chain.frames, parts.envs.observe(row), rng),
            ),
        ):
            seconds = seconds_per_call(call, BRIEFLY)
            yield (
                f"{label}, {width * 9 // 16}p",
                seconds,
                f"{1e9 * seconds / pixels:.2f} ns a pixel",
            )


def collection() -> Iterator[Line]:
    for env in ("invaders", "gym env.id=CartPole-v1", "neon", "invaders_pixels"):
        for copies in (1, 16, 256):
            greedy = ["agent.epsilon.start=0", "agent.epsilon.end=0", "steps=1000000000"]
            parts = Rig([*f"env={env}".split(), f"num_envs={copies}", *greedy])
            seconds = seconds_per_call(parts.play_round, BRIEFLY)
            yield f"a round of {copies}, env={env}", seconds, f"{copies / seconds:,.0f} steps/s"

    games, rows = rules.new_games(64), np.arange(64)
    moves = np.random.default_rng(0).integers(len(rules.ACTIONS), size=(100, len(rows)))

    def play() -> None:  # too short for a game to end
        rules.reset(games, rows, rows)
        for actions in moves:
            rules.advance(games, rows, actions, rules.TICKS_PER_STEP)

    seconds = seconds_per_call(play, BRIEFLY) / len(moves)
    yield "Invaders' rules alone, 64 games", seconds, f"{len(rows) / seconds:,.0f} steps/s"


def checkpoints() -> Iterator[Line]:
    for capacity in (10_000, 1_000_000):
        path = Path(f"full-{capacity}")
        idle = ["num_envs=256", "agent.warmup=2000000", "agent.steps_per_update=4096"]
        idle += ["agent.epsilon.delay=0"]
        sizes = [f"replay.capacity={capacity}", f"steps={capacity}", f"hydra.run.dir={path}"]
        argv = ["env=invaders", *COMMON, *idle, *sizes, *SHORT_EVALUATION]
        yield command(f"fill and save {capacity:,} steps", "-m", "rlx", *argv)
        size = f"{RunFolder(path).last.stat().st_size / 1e6:,.0f} MB on disk"
        more = f"steps={capacity + 256}"
        yield command(f"`rlx resume` for one round, {size}", "-m", "rlx", "resume", path, more)
        yield from _save_and_restore(path, size)
        shutil.rmtree(path)


def _save_and_restore(path: Path, size: str) -> Iterator[Line]:
    with closing(make_experiment(saved_job(path), RunFolder(path))) as experiment:
        checkpointer = experiment.loop.checkpointer
        for label, call in (("restoring", checkpointer.restore), ("saving", checkpointer.save)):
            start = now()
            call()
            yield f"{label} alone", now() - start, size


def evaluation() -> Iterator[Line]:
    for env in ("invaders", "neon"):
        path = game_run(env)
        for episodes, video in ((10, 0), (1000, 0), (10, 5), (10, 30)):
            sizes = [f"eval.episodes={episodes}", f"eval.video_seconds={video}"]
            label = f"`rlx eval`, untrained on {env}, {episodes:,} episodes, {video} s of video"
            yield command(label, "-m", "rlx", "eval", path, "eval.max_steps=30000", *sizes)


def comparison() -> Iterator[Line]:
    model = short_run("model", *SHORTEST, "steps=160")
    config, record = RunFolder(model).read_config(), RunFolder(model).read_record()
    for count in (50, 500):
        for number in range(count):
            copy = Path(f"runs-{count}", str(number))
            shutil.copytree(model, copy, ignore=shutil.ignore_patterns("*.pt"))
            agent = config["agent"] | {"lr": (1 + number // 5) * 1e-5}
            OmegaConf.save(config | {"seed": number % 5, "agent": agent}, RunFolder(copy).config)
            RunFolder(copy).record.write_text(json.dumps(record | {"id": str(number)}))
        yield command(f"{count} runs, 5 to a setting", "-m", "rlx", "compare", f"runs-{count}")


SECTIONS: dict[str, Callable[[], Iterator[Line]]] = {
    "start-up": start_up,
    "updates": updates,
    "agents": agents,
    "sampling": sampling,
    "frames": frames,
    "collection": collection,
    "checkpoints": checkpoints,
    "evaluation": evaluation,
    "compare": comparison,
}


def duration(seconds: float) -> str:
    unit, size = next(p for p in (("s", 1), ("ms", 1e-3), ("us", 0)) if seconds >= p[1])
    return f"{seconds / (size or 1e-6):.3g} {unit}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sections", nargs="+", choices=list(SECTIONS), default=list(SECTIONS))
    sections = parser.parse_args().sections
    os.environ["OMP_NUM_THREADS"] = "1"
    hardware.set_threads(1)
    print("| section | what | time | remark |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for section in sections:
            for label, seconds, remark in SECTIONS[section]():
                print(f"| {section} | {label} | {duration(seconds)} | {remark} |", flush=True)


if __name__ == "__main__":
    main()
