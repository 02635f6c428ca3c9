"""What each setting matters to. Resuming, evaluating, searching and comparing all go by this."""

from enum import Flag, auto

from rlx.common.tree import within


class Role(Flag):
    GAME = auto()  # what is played, and so what a score means
    POLICY = auto()  # what acting needs
    LEARNING = auto()
    SEED = auto()
    BUDGET = auto()
    SCORING = auto()  # of the best policy
    VALIDATION = auto()  # the evaluations that choose it
    CADENCE = auto()  # of those evaluations
    MACHINE = auto()
    VIDEO = auto()
    LOGGING = auto()

    INCIDENTAL = MACHINE | VIDEO | LOGGING
    """Two runs that differ only in these are the same experiment."""
    TRAINED_WITH = GAME | POLICY | LEARNING | SEED
    """A checkpoint means nothing without these."""
    RESUMABLE = INCIDENTAL | BUDGET | CADENCE
    PLAYING = GAME | POLICY | SEED | SCORING | MACHINE | VIDEO
    SEARCHABLE = POLICY | LEARNING | MACHINE
    """Trials that differ in anything else could not be ranked by their scores."""


ROLES = {  # a key has the role of the first entry that covers it
    "env": Role.GAME,
    "experiment": Role.GAME,
    "preprocess": Role.POLICY,
    "network": Role.POLICY,
    "seed": Role.SEED,
    "steps": Role.BUDGET,
    "episodes": Role.BUDGET,
    "schedule": Role.BUDGET,
    "eval.every": Role.CADENCE,
    "eval.times": Role.VALIDATION,
    "eval.periodic_episodes": Role.VALIDATION,
    "eval.video_seconds": Role.VIDEO,
    "eval": Role.SCORING,
    "device": Role.MACHINE,
    "accelerate": Role.MACHINE,
    "threads": Role.MACHINE,
    "checkpoint": Role.LOGGING,
    "wandb": Role.LOGGING,
}


def role(key: str) -> Role:
    """All other settings concern learning."""
    return next((ROLES[section] for section in ROLES if within(key, [section])), Role.LEARNING)
