"""Sorts runs into games, settings and seeds, and ranks the settings (Agarwal et al., 2021)."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean

import numpy as np
from scipy import stats

from rlx.common.console import count
from rlx.report.compare.labels import label_games, label_settings
from rlx.report.compare.runs import SavedRun, Texts, differing, identity

SEEDS_FOR_INTERVAL = 3
SEEDS_TO_TELL = 4
"""Three seeds a side part completely by luck one time in ten; four, one time in 35."""


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNCLEAR = "no clear difference"
    TOO_FEW = "too few seeds to tell"


@dataclass(frozen=True)
class Duel:
    chance: float
    """That a seed of the first setting outscores a seed of the second. A tie counts half."""
    verdict: Verdict


def iqm(scores: np.ndarray, axis: int = 0) -> np.ndarray:
    """The mean of what is left without the lowest and highest quarter, rounded down."""
    return stats.trim_mean(scores, 0.25, axis=axis)


def iqm_interval(scores: np.ndarray, resamples: int = 9999) -> np.ndarray | None:
    """The 95% percentile bootstrap interval: (seeds, ...) to (2, ...)."""
    if len(scores) < SEEDS_FOR_INTERVAL:
        return None
    ordered = np.sort(scores, axis=0)  # so that the order of the runs cannot move the interval
    result = stats.bootstrap(
        (ordered,), iqm, n_resamples=resamples, batch=2000, method="percentile", rng=0
    )
    return np.array(result.confidence_interval)


def duel(first: np.ndarray, second: np.ndarray) -> Duel:
    """The verdict comes from a rank test: a bootstrap of a few seeds is too sure of itself."""
    test = stats.mannwhitneyu(first, second)
    chance = float(test.statistic) / (len(first) * len(second))
    if min(len(first), len(second)) < SEEDS_TO_TELL:
        return Duel(chance, Verdict.TOO_FEW)
    if test.pvalue < 0.05:
        return Duel(chance, Verdict.BETTER if chance > 0.5 else Verdict.WORSE)
    return Duel(chance, Verdict.UNCLEAR)


class Setting:
    """Runs that differ in nothing but their seed."""

    def __init__(self, label: str, runs: Sequence[SavedRun]) -> None:
        self.label = label
        self.runs = runs
        self.values: Texts = runs[0].settings
        self.unfinished = [run for run in runs if run.score is None]
        finished = [run for run in runs if run.score is not None]
        self.seeds = _grouped(finished, lambda run: run.seed)
        """The finished runs of each seed. Repeats are averaged: they are not independent."""
        self.repeats = len(finished) - len(self.seeds)
        self.scores = self._per_seed(lambda run: run.score)
        self.iqm = float(iqm(self.scores)) if finished else None
        interval = iqm_interval(self.scores)
        self.interval: list[float] | None = None if interval is None else interval.tolist()
        self.env_steps = self._per_seed(lambda run: run.env_steps).mean() if finished else None
        self.seconds = self._per_seed(lambda run: run.train_seconds).mean() if finished else None
        self.rank: int | None = None
        self.against_best: Duel | None = None

    def _per_seed(self, value: Callable[[SavedRun], float | None]) -> np.ndarray:
        return np.array([np.mean(np.array([value(run) for run in runs])) for runs in self.seeds])

    @property
    def caveats(self) -> list[str]:
        unfinished = [f"{len(self.unfinished)} unfinished"] if self.unfinished else []
        return unfinished + ([f"{count(self.repeats, 'repeat')} averaged"] if self.repeats else [])


class Section:
    """One game's settings, the best first. Those with no finished run come last, unranked."""

    def __init__(self, title: str, runs: Sequence[SavedRun]) -> None:
        self.title = title
        self.runs = runs
        groups = _grouped(runs, lambda run: identity(run.settings))
        labels = label_settings([group[0] for group in groups])
        self.settings = sorted(map(Setting, labels, groups, strict=True), key=_standing)
        self.ranked = [setting for setting in self.settings if setting.seeds]
        for rank, setting in enumerate(self.ranked, 1):
            setting.rank = rank
            if rank > 1:
                setting.against_best = duel(setting.scores, self.ranked[0].scores)
        self.differing = differing([setting.values for setting in self.settings])
        baselines = [run.random_score for run in runs if run.random_score is not None]
        self.random_score = fmean(baselines) if baselines else None

    @property
    def size(self) -> str:
        unfinished = sum(run.score is None for run in self.runs)
        size = f"{count(len(self.settings), 'setting')}, {count(len(self.runs), 'run')}"
        return f"{size} ({unfinished:,} unfinished)" if unfinished else size

    @property
    def conclusion(self) -> str:
        if not self.ranked:
            return "No run has finished, so there are no final scores to compare."
        verdicts = [s.against_best.verdict for s in self.ranked if s.against_best]
        if not verdicts:
            return "Only one setting has finished, so there is nothing to rank it against."
        advice = f"a verdict takes {SEEDS_TO_TELL} finished seeds on each side"
        if set(verdicts) == {Verdict.TOO_FEW}:
            seeds = len(self.ranked[0].seeds)
            return f"Too few seeds to tell which setting is best: {advice}, and #1 has {seeds}."
        findings = {
            Verdict.WORSE: "worse",
            Verdict.BETTER: "better",
            Verdict.UNCLEAR: "not clearly different",
            Verdict.TOO_FEW: f"with too few seeds to tell ({advice})",
        }
        tally = [
            f"{count(verdicts.count(verdict), 'setting')} {wording}"
            for verdict, wording in findings.items()
            if verdict in verdicts
        ]
        return f"Against #1: {', '.join(tally)}."


def sort_into_sections(runs: Sequence[SavedRun]) -> list[Section]:
    games = _grouped(runs, lambda run: frozenset(run.game.items()))
    return sorted(
        map(Section, label_games(games), games, strict=True), key=lambda section: section.title
    )


def _standing(setting: Setting) -> tuple[bool, float, int, str]:
    if setting.iqm is not None:
        return False, -setting.iqm, -len(setting.seeds), setting.label
    latest = [run.evaluations[-1, 2] for run in setting.runs if len(run.evaluations)]
    return True, -max(latest, default=-np.inf), 0, setting.label


def _grouped(runs: Iterable[SavedRun], key: Callable[[SavedRun], Hashable]) -> list[list[SavedRun]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return list(groups.values())
