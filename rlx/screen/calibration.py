"""Records a game's screen, measures how well it stands out, and keeps it in a YAML file."""

import dataclasses
import functools
import math
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import yaml

from rlx.common.atomic import write_text
from rlx.errors import RlxError, Stopped
from rlx.screen.capture import PERMISSION, is_blank
from rlx.screen.detectors import DETECTORS, make_detector
from rlx.screen.region import WHOLE, Region
from rlx.screen.session import Session
from rlx.screen.spec import Sign

FRAME_SECONDS = 0.25
FRAMES_KEPT = 120


class Recording:
    """The latest frames of the client area, compressed: raw, 1080p would take 750 MB."""

    def __init__(self) -> None:
        self._pngs: deque[np.ndarray] = deque(maxlen=FRAMES_KEPT)

    def add(self, frame: np.ndarray) -> None:
        self._pngs.append(cv2.imencode(".png", frame)[1])

    def __len__(self) -> int:
        return len(self._pngs)

    def __getitem__(self, index: int) -> np.ndarray:
        return np.asarray(cv2.imdecode(self._pngs[index], cv2.IMREAD_COLOR))


def record(session: Session, seconds: float | None) -> Recording:
    """Watch the user play, until the stop key or for so many seconds. Presses nothing."""
    recording, end = Recording(), session.clock() + (math.inf if seconds is None else seconds)
    with suppress(Stopped):
        while session.clock() < end:
            recording.add(session.grab(WHOLE))
            session.wait(FRAME_SECONDS)
    recording.add(last := session.grab(WHOLE))
    if is_blank(last):
        raise RlxError(f"The captured frame is blank. Run the game in a window. {PERMISSION}")
    return recording


class Margin(NamedTuple):
    threshold: float
    itself: float  # the distance of the recorded frame
    play: list[float]  # and of each frame of ordinary play
    shown_seconds: float  # for how long the screen had been showing at the end


def calibrate(sign: Sign, recording: Recording) -> tuple[Sign, Margin]:
    """The sign with the last frame as its reference, and how the frames before compare."""
    reference = DETECTORS[sign.detector].record(sign.region.cut(recording[-1]))
    sign = dataclasses.replace(sign, reference=reference)
    detector = make_detector(sign, "the recording")
    distances = [
        detector.distance(functools.partial(Region.cut, frame=recording[index]))
        for index in range(len(recording))
    ]
    first, last = _play_within(distances, detector.threshold)
    shown = (len(distances) - last) * FRAME_SECONDS
    return sign, Margin(detector.threshold, distances[-1], distances[first:last], shown)


def _play_within(distances: Sequence[float], threshold: float) -> tuple[int, int]:
    """Matches at the start are an earlier ending; those in the middle count against the sign."""
    unlike = [index for index, distance in enumerate(distances) if distance > threshold]
    return (unlike[0], unlike[-1] + 1) if unlike else (0, 0)


HEADER = "# @package _global_\n# Written by `rlx calibrate`, which keeps no comments here.\n"


def read_overlay(path: Path, base: str) -> dict[str, Any]:
    if not path.exists():
        return {"defaults": [base, "_self_"], "env": {}}
    try:
        overlay = yaml.safe_load(text := path.read_text(encoding="utf-8-sig"))
    except yaml.YAMLError, UnicodeDecodeError:
        overlay = None
    if not (isinstance(overlay, dict) and text.startswith(HEADER)):
        raise RlxError(f"{path} is not as calibrate wrote it. Move it out of the way first.")
    return overlay


def node_for(overlay: dict[str, Any], target: str) -> dict[str, Any]:
    """The part of the overlay that the target's settings go in."""
    env = overlay.setdefault("env", {})
    if target in ("region", "game_over"):
        return env.setdefault("window" if target == "region" else target, {})
    return env.setdefault("events", {}).setdefault(target, {})


def write_overlay(path: Path, overlay: dict[str, Any]) -> None:
    write_text(path, HEADER + yaml.safe_dump(overlay, sort_keys=False, default_flow_style=None))
