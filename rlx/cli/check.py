"""`rlx check [overrides]`: build all that training would, and show it, without training."""

from contextlib import closing
from typing import Any

import numpy as np

from rlx.common.console import format_bytes
from rlx.common.memory import available_memory
from rlx.config import hydra_app
from rlx.config.build import make_experiment
from rlx.config.job import Job
from rlx.config.settings import require_effect
from rlx.envs.batch import FIRST_ENV, EnvBatch, LiveEnv
from rlx.envs.lazy_picture import drawn
from rlx.errors import RlxError
from rlx.preprocess import Observer
from rlx.report import chain_picture
from rlx.runs.folder import RunFolder

STEPS = 40
"""Of random play before the picture is taken, so that something is going on."""


def main(argv: list[str]) -> None:
    if any(word.startswith("sweep=") for word in argv):
        raise RlxError("check takes one run's settings. A search checks its own ranges.")
    hydra_app.run(hydra_app.parse_command(argv), _check)


def _check(job: Job, place: hydra_app.Placement) -> None:
    with closing(make_experiment(job, RunFolder(out := place.folder))) as experiment:
        require_effect(job.given, [experiment.unused_settings])
        loop = experiment.loop
        agent, chain = loop.agent, loop.sampler.spec.chain
        with loop.collector.envs.watched() as envs:
            print(f"Checking {envs.description}: actions {envs.action_space}.", flush=True)
            raw, game = _sample(envs, experiment.settings.seed)
            if isinstance(envs, LiveEnv):
                from rlx.cli.check_live import check_live

                check_live(envs, chain, out)

    stages = chain_picture.trace(chain, raw[-chain.history :])
    for stage in stages:
        timing = "" if stage.milliseconds is None else f"{stage.milliseconds:8.3f} ms"
        print(f"  {stage.name:<15} {stage.shape:<26}{timing}".rstrip())
    observer = Observer(chain, 1, np.random.default_rng(0))
    observer.start(FIRST_ENV, raw[-1:])
    acting = chain_picture.median_milliseconds(agent.act, observer.observations(FIRST_ENV))
    parameters = sum(parameter.numel() for parameter in agent.network.parameters())
    print(f"Network: {parameters:,} parameters; {acting:.3f} ms an action on {agent.device.type}.")
    capacity, each = loop.sampler.storage.capacity, loop.sampler.storage.step_bytes
    print(
        f"Replay: {capacity:,} steps of {format_bytes(each)} are {format_bytes(capacity * each)}; "
        f"{format_bytes(available_memory())} is available."
    )
    chain_picture.save_picture(stages, game, out / "check.png")
    print(f"Picture: {out / 'check.png'}")


def _sample(envs: EnvBatch, seed: int) -> tuple[list[Any], np.ndarray | None]:
    """The raw observations of the start of an episode, short of its end, and the last picture."""
    envs.resize(1)
    envs.reset(FIRST_ENV, np.array([seed]))
    envs.action_space.seed(seed)
    raw, game = [], None
    for _ in range(STEPS):
        raw.append(drawn(envs.observe(FIRST_ENV)[0]))
        game = envs.render(0)
        outcome = envs.step(FIRST_ENV, np.array([envs.action_space.sample()]))
        if outcome.terminated[0] or outcome.truncated[0]:
            envs.reset(FIRST_ENV, np.array([seed]))
            break
    return raw, game
