"""`rlx eval RUN [overrides]`: score a run's best policy, on its own env or a changed one."""

import os
import tempfile
import time
from contextlib import closing
from pathlib import Path

from rlx.cli.saved_run import parse_arguments, playing_settings
from rlx.runs.folder import write_json


def main(argv: list[str]) -> None:
    folder, changes, _ = saved = parse_arguments("eval", argv)
    settings = playing_settings(saved)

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
        test = judge.scores(policy.agent.act, "test", episodes)
        summary = scores.summarise(test, judge.random_scores(episodes))
        print(scores.describe(summary), flush=True)

        folder.require_no_links()
        parent = folder.evals if os.access(folder.path, os.W_OK) else Path("outputs", "eval")
        parent.mkdir(parents=True, exist_ok=True)
        out = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d_%H-%M-%S_"), dir=parent))
        out.chmod(parent.stat().st_mode)
        write_json(out / "scores.json", {"overrides": changes, **summary, "scores": test.tolist()})
        print(f"Scores: {out / 'scores.json'}", flush=True)
        if settings.eval.video_seconds:
            watch.record(policy, envs, out / "video.webm")
            print(f"Video: {out / 'video.webm'}")
