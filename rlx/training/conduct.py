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
from rlx.errors import Pruned, Stopped
from rlx.policy import Policy
from rlx.report import scores, watch
from rlx.report.curve import plot_curve
from rlx.runs.folder import write_json
from rlx.training.run import Run


def conduct(run: Run, callbacks: Sequence[Callback] = (), resume_hint: str = "") -> dict[str, Any]:
    """Returns the result. Exits non-zero if a signal stops the run."""
    settings, folder, config = run.settings, run.folder, run.job.stored
    limits = {"steps": settings.steps, "episodes": settings.episodes}
    budget = " or ".join(f"{limit:,} {unit}" for unit, limit in limits.items() if limit)
    say(f"Playing {run.envs.description}.")
    say(f"Training for {budget} on {run.agent.device.type}, seed {settings.seed}.")
    if run.single_copy and not isinstance(run.envs, LiveEnv):
        say(f"Training and scoring take turns on one copy: {run.single_copy}.")
    say(f"Run folder: {folder.path}")
    wait = run.agent.options.waits_for
    if settings.steps and settings.steps <= (steps := getattr(run.agent.options, wait)):
        say(f"Warning: with agent.{wait}={steps}, the run ends before it learns.", error=True)
    quoted = shlex.quote(str(folder.path)) + (" --trust" if objection(config) else "")
    result, hint = None, resume_hint or f"rlx resume {quoted}"
    with run.tracker.opened(config), suppress(Stopped):
        try:
            run.fit(*callbacks)
            if not (run.signals.requested() or run.source.failure):
                result = _conclude(run)
        except Pruned:
            raise
        except Exception:
            say(f"The last good checkpoint is kept. Once the cause is mended: {hint}", error=True)
            raise
    if result is None:
        say(f"Stopped, and saved at step {run.clock.steps:,}.", error=True)
        say(f"To continue: {hint}", error=True)
    else:
        seconds = tqdm.format_interval(result["train_seconds"])
        say(f"Trained for {result['env_steps']:,} steps in {seconds}.")
        say(f"To watch it: rlx play {quoted}")
    if run.signals.received is not None:  # also after a whole run: a grid must not go on
        sys.exit(128 + run.signals.received)
    if result is None:
        raise run.source.failure or Stopped
    return result


def _conclude(run: Run) -> dict[str, Any]:
    """Score the best policy on episodes that neither training nor the choice of it saw."""
    episodes, clock = run.settings.eval.episodes, run.clock
    say("Scoring the best policy on unseen episodes...")
    policy = Policy(run.folder, run.settings, run.envs)
    with run.source.evaluating(policy.env_state) as judge:
        test = judge.evaluate(policy.agent.act, "test", episodes, policy.ends or clock.episodes > 0)
        summary = scores.summarise(test, judge.random_play(test))
    result = {
        "env_steps": clock.steps,
        "episodes": clock.episodes,
        "updates": clock.updates,
        "train_seconds": round(clock.seconds, 3),
        "best_env_steps": policy.env_steps,
        **run.source.metrics(),
        **summary,
        "budget": {key: run.job.stored[key] for key in ("steps", "episodes", "schedule")},
    }
    plot_curve(run.folder, run.envs.description, result["random_score"])
    write_json(run.folder.result, result)
    say(scores.describe(result))
    # A live game is in the actor's hands; `rlx eval` records it.
    if run.settings.eval.video_seconds and not isinstance(run.envs, LiveEnv):
        watch.record(policy, run.envs, run.folder.video)
    run.tracker.conclude(result)
    return result
