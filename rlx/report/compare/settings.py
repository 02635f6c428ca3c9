"""Which parts of a config say what game was played, and which say how it was learned."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from rlx.config import tree

Texts = dict[str, str]
"""Values as text under dotted keys. Equal values have equal text: 1e3 and 1000 are both "1000"."""

IGNORED = (
    "seed",
    "device",
    "threads",
    "wandb",
    "checkpoint",
    "eval.video_seconds",
)

VIEWS = {
    "Invaders": ("env.observation", "env.own_lasers", "env.enemy_lasers"),
    "NeonEnv": ("env.width", "env.height"),
    "AnalogNeonEnv": ("env.width", "env.height"),
    "ScreenEnv": ("env.description", "env.restart", "env.safety"),
    "Atari": ("env.frame_skip", "env.noop_max", "env.episodic_life"),
}
"""Keys of rlx's envs that leave the game as it is. Any other env key may change what a score
means, so it keeps runs apart."""

STEP_ORDER = "preprocess.(order)"


def split(config: Mapping[str, Any]) -> tuple[Texts, Texts]:
    """The game, and the settings to compare on it."""
    flat = {k: as_text(value) for k, value in tree.values(config).items() if not within(k, IGNORED)}
    for unit in ("steps", "episodes"):  # they part only when a run is resumed with a new budget
        if flat.get(f"schedule.{unit}") == flat.get(unit):
            flat.pop(f"schedule.{unit}", None)
    if isinstance(chain := config.get("preprocess"), dict):
        flat[STEP_ORDER] = as_text([name for name, step in chain.items() if step])
    target = flat["env._target_"]
    views = VIEWS.get(target.rpartition(".")[2], ()) if target.startswith("rlx.") else ()
    game = {k: text for k, text in flat.items() if k.startswith("env.") and not within(k, views)}
    return game, {key: text for key, text in flat.items() if key not in game}


def identity(settings: Texts) -> frozenset[tuple[str, str]]:
    """Null counts as absent, so that runs from before an option existed group with later ones."""
    return frozenset(item for item in settings.items() if item[1] != "null")


def within(key: str, nodes: Sequence[str]) -> bool:
    return f"{key}.".startswith(tuple(f"{node}." for node in nodes))


def differing(all_settings: Sequence[Texts]) -> list[str]:
    """The keys whose value is not the same in all, the shallowest first."""
    keys = {key for settings in all_settings for key in settings}
    varied = [key for key in keys if len({settings.get(key) for settings in all_settings}) > 1]
    return sorted(varied, key=lambda key: (key.count("."), key))


def as_text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(as_text, value))}]"
    if isinstance(value, dict):
        return f"{{{','.join(sorted(f'{key}:{as_text(item)}' for key, item in value.items()))}}}"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)
