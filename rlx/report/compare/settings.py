"""Which parts of a config say what game was played, and which say how it was learned."""

from collections.abc import Mapping, Sequence
from typing import Any

from rlx.common.tree import as_text, values, within
from rlx.runs.roles import Role, role

Texts = dict[str, str]
"""Values as text under dotted keys."""

STEP_ORDER = "preprocess.(order)"


def split(config: Mapping[str, Any], views: Sequence[str]) -> tuple[Texts, Texts]:
    """The game, and the settings to compare on it.

    `views` are the env's settings that leave its game as it is. Any other may change what a score
    means, so it keeps runs apart.
    """
    ignored = Role.INCIDENTAL | Role.SEED
    flat = {k: as_text(value) for k, value in values(config).items() if role(k) not in ignored}
    for unit in ("steps", "episodes"):  # they part only where the user says so
        if flat.get(f"schedule.{unit}") == flat.get(unit):
            flat.pop(f"schedule.{unit}", None)
    if isinstance(chain := config.get("preprocess"), dict):
        flat[STEP_ORDER] = as_text([name for name, step in chain.items() if step])
    views = [f"env.{name}" for name in views]
    game = {k: text for k, text in flat.items() if role(k) is Role.GAME and not within(k, views)}
    return game, {key: text for key, text in flat.items() if key not in game}


def identity(settings: Texts) -> frozenset[tuple[str, str]]:
    """Null counts as absent, so that runs from before an option existed group with later ones."""
    return frozenset(item for item in settings.items() if item[1] != "null")


def differing(all_settings: Sequence[Texts]) -> list[str]:
    """The keys whose value is not the same in all, the shallowest first."""
    keys = {key for settings in all_settings for key in settings}
    varied = [key for key in keys if len({settings.get(key) for settings in all_settings}) > 1]
    return sorted(varied, key=lambda key: (key.count("."), key))
