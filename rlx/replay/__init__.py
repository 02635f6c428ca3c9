"""Experience replay that stores each frame once."""

from rlx.replay.prioritised import Priorities, PrioritisedReplay
from rlx.replay.ring import Ring
from rlx.replay.rollouts import Rollouts
from rlx.replay.uniform import Replay, Transitions

__all__ = ["Priorities", "PrioritisedReplay", "Replay", "Ring", "Rollouts", "Transitions"]
