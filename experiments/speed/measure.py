"""Takes one measurement: its description comes as a JSON argument, its figures leave as JSON.

Each tool is imported late, so that neither counts in the other's start-up.
"""

import json
import sys
from typing import Any

import numpy as np
from parts import Rig, compose, seconds_per_call
from recipes import Recipe
from referees import Goal, Pace, Race, Referee

from rlx.config import build_env, hardware
from rlx.config.job import Job
from rlx.config.settings import parse
from rlx.training.evaluator import Evaluator

Figures = dict[str, Any]

NO_EVALUATION = f"eval.every={10**15}"
"""The referee evaluates, so that both tools get the same treatment."""
REPLAY_STEPS = 3000
"""A few games of Pong: an episode's last frame costs rlx a slot too."""


def pace(overrides: list[str], skip: int, seconds: float, recipe: Recipe | None = None) -> Figures:
    return _train(compose([*overrides, NO_EVALUATION]), recipe, Pace(skip, seconds))


def race(overrides: list[str], goal: dict[str, Any], recipe: Recipe | None = None) -> Figures:
    job = compose([*overrides, NO_EVALUATION])
    settings = parse(job.config)
    envs = build_env.make_envs(settings)
    chain, scoring = build_env.make_chain(settings, envs), settings.eval
    evaluator = Evaluator(envs, chain, settings.seed, scoring.num_envs, scoring.max_steps)
    return _train(job, recipe, Race(Goal(**goal), evaluator))


def replay(overrides: list[str], recipe: Recipe | None = None) -> Figures:
    if recipe is None:
        parts = Rig(overrides)
        parts.play_at_random(REPLAY_STEPS)
        owner, steps = parts.sampler.storage, parts.clock.steps
        filled = len(owner) / owner.capacity
    else:
        import peer

        settings = parse(compose(overrides).config)
        model = peer.build(settings, recipe | {"learning_starts": REPLAY_STEPS})
        owner, steps = model.learn(REPLAY_STEPS).replay_buffer, model.num_timesteps
        filled = owner.size() / owner.buffer_size
    held = sum(part.nbytes for part in vars(owner).values() if isinstance(part, np.ndarray))
    return {"bytes_per_step": held * filled / steps}


def update(overrides: list[str], seconds: float, bare: bool = False) -> Figures:
    from bare import bare_update

    parts = Rig(overrides)
    parts.play_at_random(1000)
    call = bare_update(parts) if bare else parts.update
    return {"microseconds": 1e6 * seconds_per_call(call, seconds)}


def _train(job: Job, recipe: Recipe | None, referee: Referee) -> Figures:
    if recipe is None:
        import ours

        ours.train(job, referee)
    else:
        import peer

        peer.train(parse(job.config), recipe, referee)
    return referee.result()


if __name__ == "__main__":
    hardware.set_threads(1)
    arguments = json.loads(sys.argv[1])
    print(json.dumps(globals()[arguments.pop("kind")](**arguments)))
