"""`rlx eval RUN [overrides]`: score a run's best policy, on its own env or a changed one."""

import os
import tempfile
import time
from contextlib import closing
from pathlib import Path

from rlx.cli.saved_run import parse_arguments, playing_job
from rlx.config.settings import parse
from rlx.runs.folder import write_json


def main(argv: list[str]) -> None:
    folder, changes, _ = saved = parse_arguments("eval", argv)
    settings = parse(playing_job(saved).config)

    from rlx.config import hardware, world  # late: mistakes above need not wait for torch
    from rlx.policy import Policy
    from rlx.report import scores, watch

    hardware.set_threads(settings.threads)
    with closing(world.make_envs(settings)) as envs:
        policy = Policy(folder, settings, envs)
        judge = world.make_judge(settings, envs, policy.chain)
        episodes = settings.eval.episodes
        print(
            f"Playing {envs.description}, with the policy of step {policy.env_steps:,}.", flush=True
        )
        test = judge.evaluate(policy.agent.act, "test", episodes, policy.ends)
        summary = scores.summarise(test, judge.random_play(test))
        print(scores.describe(summary), flush=True)

        folder.require_no_links()
        parent = folder.evals if os.access(folder.path, os.W_OK) else Path("outputs", "eval")
        parent.mkdir(parents=True, exist_ok=True)
        out = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d_%H-%M-%S_"), dir=parent))
        out.chmod(parent.stat().st_mode)
        write_json(
            out / "scores.json",
            {"overrides": changes.overrides, **summary, "scores": test.scores.tolist()},
        )
        print(f"Scores: {out / 'scores.json'}", flush=True)
        if settings.eval.video_seconds:
            watch.record(policy, envs, out / "video.webm")
            print(f"Video: {out / 'video.webm'}")
