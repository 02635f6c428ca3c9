"""`rlx --help`. It imports nothing heavy, so that it answers at once."""

import textwrap

from rlx.config.groups import built_in_groups

COMMANDS = {
    "train": ("[train] [overrides]", "train an agent; with -m, a grid such as seed=1,2,3"),
    "resume": ("resume RUN [steps=N]", "continue a run exactly, or give it a longer budget"),
    "eval": ("eval RUN [overrides]", "score a run's best policy, and record a video"),
    "play": ("play env=NAME | RUN", "play a bundled game yourself, or watch an agent"),
    "check": ("check [overrides]", "picture each preprocessing step; show sizes and times"),
    "calibrate": ("calibrate env=NAME", "pick a live game's regions; record its game-over screen"),
    "compare": ("compare DIR...", "compare runs over their seeds: a table, a CSV and a page"),
}

SETTINGS = """\
Common settings (rlx --cfg job --resolve [overrides] prints them all):
  seed  steps  episodes  num_envs  device  agent.lr  agent.batch_size  agent.gamma
  replay.capacity  reward.scale  eval.every  eval.episodes  wandb.mode  hydra.run.dir

Flags:
  --config-dir DIR   your own envs, steps, networks, rewards and agents
  --trust            let a saved run use code from outside rlx, or press keys
  calibrate takes --pick, --region L T R B, --for EVENT, --after SECONDS and --force;
  compare takes --out DIR

Examples:
  rlx env=neon agent=dqn                      learn to drive from pixels
  rlx env=invaders agent=rainbow seed=1       another game, another agent
  rlx env=gym env.id=CartPole-v1              any Gymnasium task
  rlx env=neon_analog agent=td3               continuous actions
  rlx -m agent.lr=1e-3,1e-4 seed=1,2,3        a grid of six runs
  rlx eval RUN preprocess.noise.amount=0.1    how does it cope with noise?"""


def help_text() -> str:
    commands = [f"  rlx {usage:<22} {purpose}" for usage, purpose in COMMANDS.values()]
    groups = [
        textwrap.fill(
            ", ".join(choices), 88, initial_indent=f"  {group:<12}", subsequent_indent=" " * 14
        )
        for group, choices in built_in_groups().items()
    ]
    return "\n".join(
        [
            "rlx: DQN, PPO, A2C and TD3 on games. `python -m rlx` is the same command.\n",
            "Commands (RUN is the folder that training prints):",
            *commands,
            "\nGroups, chosen as group=name. An env brings its own preprocess, network and reward:",
            *groups,
            "",
            SETTINGS,
        ]
    )
