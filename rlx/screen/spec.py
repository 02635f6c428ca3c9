"""The parts of a live game's YAML file, with their defaults."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from annotated_types import MinLen

from rlx.common.quantities import Count, Fraction, Natural, NonNegative, Positive
from rlx.errors import RlxError
from rlx.screen.keys import chord
from rlx.screen.region import WHOLE, Region


@dataclass(frozen=True)
class Wait:
    wait: NonNegative


@dataclass(frozen=True)
class Text:
    text: str


Script = tuple[str | Wait | Text, ...]
"""Key combinations to tap, seconds to wait and text to type, in order."""


def _check_script(script: Script | None) -> None:
    for item in script or ():
        if isinstance(item, str):
            chord(item)


@dataclass(frozen=True)
class Window:
    title: Annotated[str, MinLen(1)]
    region: Region = WHOLE
    size: tuple[Count, Count] = (640, 360)
    """A typical width and height, for fitting the preprocessing before the game is open."""

    def __post_init__(self) -> None:
        self.region.check()


@dataclass(frozen=True)
class Launch:
    command: Annotated[tuple[str, ...], MinLen(1)]
    alternatives: tuple[str, ...] = ()
    as_root: tuple[str, ...] = ()
    keys: Script = ()
    timeout: Positive = 60

    def __post_init__(self) -> None:
        _check_script(self.keys)


@dataclass(frozen=True)
class Controls:
    actions: Annotated[tuple[str | None, ...], MinLen(2)]
    rate: Positive
    hold: tuple[str, ...] = ()
    tap_seconds: Positive = 0.05
    """Longer than a frame at 30 Hz: a game that polls the keyboard misses an instant tap."""
    mirrored_actions: tuple[Natural, ...] | None = None

    def __post_init__(self) -> None:
        used = {key for action in self.actions for key in chord(action)}
        if unused := sorted(self.held_keys - used):
            raise RlxError(f"env.controls.hold has '{unused[0]}', which no action presses.")
        if used - self.held_keys and self.tap_seconds >= 1 / self.rate:
            raise RlxError(
                f"env.controls.tap_seconds={self.tap_seconds} outlasts a step at rate={self.rate}. "
                f"Keep it under {1 / self.rate:.3f}, or list the keys under env.controls.hold."
            )

    @property
    def held_keys(self) -> frozenset[str]:
        return frozenset(key for keys in self.hold for key in chord(keys))


@dataclass(frozen=True)
class Sign:
    """Something to look out for on the screen."""

    detector: Literal["histogram", "template", "change"] = "histogram"
    region: Region = WHOLE
    reference: str | None = None
    """What `rlx calibrate` recorded. It stands in the config, so a run needs no other file."""
    threshold: Fraction | None = None
    slack: Fraction = 0
    also_inverted: bool = False

    def __post_init__(self) -> None:
        self.region.check()


@dataclass(frozen=True)
class Restart:
    keys: Script
    wait_before: NonNegative = 0
    wait_after: NonNegative = 0
    while_running: Script | None = None
    while_still: Script = ()
    timeout: Positive = 60

    def __post_init__(self) -> None:
        for script in (self.keys, self.while_running, self.while_still):
            _check_script(script)


@dataclass(frozen=True)
class Episode:
    reward_after: NonNegative = 0
    max_steps: Count | None = None
    score: dict[str, float] = field(default_factory=lambda: {"alive": 1})


@dataclass(frozen=True)
class Safety:
    countdown: Natural = 3
    stop_key: Annotated[str, MinLen(1)] = "f8"
    frozen_seconds: Positive | None = 10

    def __post_init__(self) -> None:
        chord(self.stop_key)
