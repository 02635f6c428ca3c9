"""A built training loop with its config, from its first step to its result."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from typing import Any

import torch
from lightning.pytorch import Callback
from lightning.pytorch.loggers import Logger
from tqdm import tqdm

from rlx.agents.policy import Policy
from rlx.common.console import say, warn
from rlx.common.tree import within
from rlx.config.job import Job
from rlx.config.settings import Settings
from rlx.config.trust import objection
from rlx.config.user_code import describe_code
from rlx.config.validate import TARGET
from rlx.envs.batch import LiveEnv
from rlx.envs.python_env import FromPython
from rlx.errors import Pruned, Stopped
from rlx.report import scores, watch
from rlx.runs import checkpoint
from rlx.runs.folder import RunFolder, write_json
from rlx.training.loop import Loop
from rlx.training.wandb_logger import WandbLogger


@dataclass
class Experiment:
    job: Job
    settings: Settings
    folder: RunFolder
    loop: Loop
    best_policy: Callable[[], Policy]
    unused_settings: dict[str, str]
    """Those that have no effect as the others are set, each with the reason."""

    def start(self) -> None:
        """Get ready for step 0. This writes nothing."""
        if self.settings.init_from is not None:
            donor = RunFolder(self.settings.init_from)
            with checkpoint.load(donor, donor.best) as best:
                self.loop.agent.load_network(best["weights"])
                self.loop.collector.envs.load_state_dict(best["env_state"])
        self.loop.store(self.loop.collector.start())

    def origin(self) -> dict[str, Any]:
        """How the run began, for its `run.json`."""
        job, settings, agent = self.job, self.settings, self.loop.agent
        own_schedule = any(within(key, ["schedule"]) for key in job.given)
        return {
            "choices": job.choices,
            "overrides": job.overrides,
            "device": agent.device.type,
            "precision": "bf16" if agent.bf16 else "fp32",
            "threads": torch.get_num_threads(),
            "import_paths": job.import_paths,
            "code": describe_code([job.config]),
            "secrets": job.environment_digests,
            "views": self.loop.collector.envs.views,
            "fixed_schedule": own_schedule or settings.schedule != settings.budget,
        }

    def run(
        self, callbacks: Sequence[Callback], loggers: Sequence[Logger], resume_hint: str = ""
    ) -> tuple[dict[str, Any], Policy]:
        """Train, then score the best policy. A signal ends this with its exception, once saved."""
        loop, stored, outcome = self.loop, self.job.stored, None
        quoted = shlex.quote(str(self.folder.path)) + (" --trust" if objection(stored) else "")
        from_python = stored["env"][TARGET] == FromPython.TARGET
        in_python = f"rlx.resume({str(self.folder.path)!r}, {'env=..., ' * from_python}trust=True)"
        from_python |= "'__main__." in str(stored)  # a class that only this program has
        hint = resume_hint or (in_python if from_python else f"rlx resume {quoted}")
        self._announce()
        with ExitStack() as stack, suppress(Stopped):
            if (wandb := self.settings.wandb).mode != "disabled":
                # Offline, these are written to disk, so a secret among them stays a reference.
                names = asdict(wandb) if wandb.mode == "online" else stored["wandb"]
                options = names | {"mode": wandb.mode}
                loggers = [*loggers, stack.enter_context(WandbLogger(self.folder, stored, options))]
            try:
                loop.run(callbacks, loggers)
                if not (loop.signals.requested() or loop.collector.failure):
                    outcome = self._conclude()
            except Pruned:
                raise
            except Exception:
                warn(f"The last good checkpoint is kept. Once the cause is mended: {hint}")
                raise
        if outcome is None:
            warn(f"Stopped, and saved at step {loop.clock.steps:,}.", f"To continue: {hint}")
        else:
            seconds = tqdm.format_interval(loop.clock.seconds)
            say(f"Trained for {loop.clock.steps:,} steps in {seconds}.")
            if not from_python:
                say(f"To watch it: rlx play {quoted}")
        loop.signals.exit_if_received()  # also after a whole run: a grid must not go on
        if outcome is None:
            raise loop.collector.failure or Stopped
        return outcome

    def _announce(self) -> None:
        settings, envs, agent = self.settings, self.loop.collector.envs, self.loop.agent
        limits = asdict(settings.budget).items()
        budget = " or ".join(f"{limit:,} {unit}" for unit, limit in limits if limit)
        say(f"Playing {envs.description}.")
        say(f"Training for {budget} on {agent.device.type}, seed {settings.seed}.")
        if self.loop.collector.shares_env:
            say(f"Training and scoring take turns on one copy: {envs.single_copy()}.")
        say(f"Run folder: {self.folder.path}")
        name, steps = agent.options.first_update()
        if settings.steps and settings.steps <= steps:
            warn(f"Warning: with agent.{name}={steps}, the run ends before it learns.")

    def _conclude(self) -> tuple[dict[str, Any], Policy]:
        """Score the best policy on episodes that neither training nor the choice of it saw."""
        loop, clock, envs = self.loop, self.loop.clock, self.loop.collector.envs
        say("Scoring the best policy on unseen episodes...")
        policy = self.best_policy()
        policy.ends |= clock.episodes > 0
        summary, _ = loop.validator.evaluator.test(policy, self.settings.eval.episodes)
        result = {
            "env_steps": clock.steps,
            "episodes": clock.episodes,
            "updates": clock.updates,
            "train_seconds": round(clock.seconds, 3),
            "best_env_steps": policy.env_steps,
            **loop.collector.metrics(),
            **summary,
            "budget": asdict(clock.budget) | {"schedule": asdict(clock.horizon)},
        }
        scores.plot_curve(self.folder, envs.description, result["random_score"])
        write_json(self.folder.result, result)
        say(scores.describe(result))
        # A live game is in the actor's hands; `rlx eval` records it.
        if (seconds := self.settings.eval.video_seconds) and not isinstance(envs, LiveEnv):
            watch.record(policy, envs, self.folder.video, seconds)
        policy.reset()
        return result, policy

    def close(self) -> None:
        self.loop.close()
