"""Takes a new or restored run to its end, and tells the user about it."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from lightning.pytorch import Callback
from tqdm import tqdm

from rlx.config.trust import objection
from rlx.console import say
from rlx.envs.live import LiveEnv
from rlx.errors import RlxError, Stopped
from rlx.policy import Policy
from rlx.report import scores, watch
from rlx.report.curve import plot_curve
from rlx.runs.folder import write_json
from rlx.training.run import Run


def conduct(
    run: Run, config: dict[str, Any], callbacks: Sequence[Callback] = (), resume_hint: str = ""
) -> float:
    """Returns the final score. Exits non-zero if a signal stops the run."""
    settings, folder = run.settings, run.folder
    limits = {"steps": settings.steps, "episodes": settings.episodes}
    budget = " or ".join(f"{limit:,} {unit}" for unit, limit in limits.items() if limit)
    say(f"Playing {run.envs.description}.")
    say(f"Training for {budget} on {run.agent.device.type}, seed {settings.seed}.")
    say(f"Run folder: {folder.path}")
    wait = run.agent.options.waits_for
    if settings.steps and settings.steps <= (steps := getattr(run.agent.options, wait)):
        say(f"Warning: with agent.{wait}={steps}, the run ends before it learns.", error=True)
    quoted = shlex.quote(str(folder.path)) + (" --trust" if objection(config) else "")
    result = None
    with run.tracker.opened(config), suppress(Stopped):
        try:
            run.fit(*callbacks)
        except RlxError:
            say(f"The last good checkpoint is kept in {folder.checkpoints}.")
            raise
        if not (run.signals.requested() or run.source.failure):
            result = _conclude(run)
    if result is None:
        say(f"Stopped, and saved at step {run.clock.steps:,}.", error=True)
        say(f"To continue: {resume_hint or f'rlx resume {quoted}'}", error=True)
    else:
        seconds = tqdm.format_interval(result["train_seconds"])
        say(f"Trained for {result['env_steps']:,} steps in {seconds}.")
        say(f"To watch it: rlx play {quoted}")
    if run.signals.received is not None:  # also after a whole run: a grid must not go on
        sys.exit(128 + run.signals.received)
    if result is None:
        raise run.source.failure or Stopped
    return result["score_mean"]


def _conclude(run: Run) -> dict[str, Any]:
    """Score the best policy on episodes that neither training nor the choice of it saw."""
    episodes, clock = run.settings.eval.episodes, run.clock
    say(f"Scoring the best policy on {episodes} unseen episodes...")
    policy = Policy(run.folder, run.settings, run.envs)
    test = run.source.judge.scores(policy.agent.act, "test", episodes)
    result = {
        "env_steps": clock.steps,
        "episodes": clock.episodes,
        "updates": clock.updates,
        "train_seconds": round(clock.seconds, 3),
        "best_env_steps": policy.env_steps,
        **run.source.metrics(),
        **scores.summarise(test, run.source.judge.random_scores(episodes)),
    }
    plot_curve(run.folder, run.envs.description, result["random_score"])
    write_json(run.folder.result, result)
    say(scores.describe(result))
    # A live game is in the actor's hands; `rlx eval` records it.
    if run.settings.eval.video_seconds and not isinstance(run.envs, LiveEnv):
        watch.record(policy, run.envs, run.folder.video)
    run.tracker.conclude(result)
    return result
