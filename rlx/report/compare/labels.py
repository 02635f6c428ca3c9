"""Short names for games and settings: what differs, less what merely follows from it."""

import re
from collections import defaultdict
from collections.abc import Sequence

from rlx.common.tree import within
from rlx.report.compare.runs import STEP_ORDER, SavedRun, Texts, differing

_PRESETS = ("experiment", "env")
"""The groups that set keys outside their own node. Each may choose the groups after it."""
_LONGEST_VALUE = 40


def label_games(games: Sequence[Sequence[SavedRun]]) -> list[str]:
    """A distinct title for each game, given its runs."""
    names = []
    for runs in games:
        game = runs[0].game
        chosen = [run.choices["env"] for run in runs if "env" in run.choices]
        names.append(game.get("env.id") or min(chosen, default=game["env._target_"]))
    return _told_apart(names, [runs[0].game for runs in games])


def label_settings(runs: Sequence[SavedRun]) -> list[str]:
    """A distinct label for each run. The runs share a game, and no two share their settings."""
    if len(runs) == 1:
        choices = runs[0].choices
        named = [group for group in ("experiment", "agent") if group in choices]
        return [f"{named[0]}={choices[named[0]]}" if named else "default"]
    settings = [run.settings for run in runs]
    parts: list[list[str]] = [[] for _ in runs]

    groups = differing([run.choices for run in runs])
    for group in sorted(groups, key=lambda group: (*_PRESETS, group).index(group)):
        causes = _PRESETS[: (*_PRESETS, group).index(group)]
        values = [run.choices.get(group) for run in runs]
        for index, free in enumerate(_varies_among_peers(runs, values, causes)):
            if values[index] is not None and (free or group in runs[index].overridden):
                parts[index].append(f"{group}={values[index]}")

    typed = [[key for key in run.overridden if key not in run.choices] for run in runs]
    for key in _leading_keys(settings, sorted({key for keys in typed for key in keys})):
        values = [each.get(key) for each in settings]
        causes = (*_PRESETS, key.partition(".")[0])
        for index, free in enumerate(_varies_among_peers(runs, values, causes)):
            if (value := values[index]) is not None and (free or within(key, typed[index])):
                parts[index].append(f"{key}={_brief(value)}")
    labels = _told_apart([" ".join(words) for words in parts], settings)
    return [label or "default" for label in labels]


def _varies_among_peers(
    runs: Sequence[SavedRun], values: Sequence[str | None], causes: Sequence[str]
) -> list[bool]:
    """For each run: does the value vary among those that made its choices in `causes`?

    If not, those choices account for it.
    """
    made = [tuple(run.choices.get(group) for group in causes) for run in runs]
    seen = defaultdict(set)
    for choices, value in zip(made, values, strict=True):
        seen[choices].add(value)
    return [len(seen[choices]) > 1 for choices in made]


def _leading_keys(settings: Sequence[Texts], typed: Sequence[str]) -> list[str]:
    """The keys that differ, less those that copy another or go when their node is set to null."""
    valued = {key for each in settings for key, value in each.items() if value != "null"}
    keys = [
        key
        for key in differing(settings)
        if key != STEP_ORDER and any(within(other, [key]) for other in valued)
    ]
    leading = [key for key in keys if key in typed]
    for key in keys:
        if key in leading or within(key, leading):
            continue
        holders = [each for each in settings if key in each]
        telling = len({each[key] for each in holders} - {"true", "false"}) > 1
        if not (telling and any(all(s[key] == s.get(k) for s in holders) for k in leading)):
            leading.append(key)
    return [key for key in keys if key in leading]


def _brief(value: str) -> str:
    if re.fullmatch(r"-?\d+\.\d{7,}(e[-+]\d+)?", value):  # as a search draws them
        return f"{float(value):.3g}"
    return value if len(value) <= _LONGEST_VALUE else f"{value[: _LONGEST_VALUE - 3]}..."


def _told_apart(labels: Sequence[str], settings: Sequence[Texts]) -> list[str]:
    """Where labels came out alike, adds in full the values that part them."""
    alike = defaultdict(list)
    for index, label in enumerate(labels):
        alike[label].append(index)
    distinct = list(labels)
    for label, indices in alike.items():
        keys = differing([settings[index] for index in indices])
        for index in indices:
            added = {key: settings[index][key] for key in keys if key in settings[index]}
            kept = [word for word in label.split() if word.partition("=")[0] not in added]
            words = [*kept, *(f"{key}={value}" for key, value in added.items())]
            distinct[index] = " ".join(words)
    return distinct
