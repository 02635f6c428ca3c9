"""Recognises a recorded screen, or a change, in RGB pictures of a region."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Callable

import cv2
import numpy as np

from rlx.errors import RlxError
from rlx.screen.region import Region
from rlx.screen.spec import Sign

Grab = Callable[[Region], np.ndarray]

BINS = 8
SAMPLES = 54, 96  # rows and columns
TEMPLATE_SIDE = 96
FAINT = 24
"""Grey levels. A smaller difference is shimmer, not a change."""


class Detector(ABC):
    """Measures how far the screen is from a recorded one, from 0 (the same) to 1."""

    default_threshold: float

    def __init__(self, sign: Sign, where: str) -> None:
        if sign.reference is None:
            raise RlxError(
                f"{where} has no recorded screen yet. Record it once: run `rlx calibrate` with "
                f"the same env=... and --for {where.rpartition('.')[2]}."
            )
        self.sign = sign
        self.threshold = self.default_threshold if sign.threshold is None else sign.threshold
        reference = _decode(sign.reference)
        if reference is None or not self._accepts(reference):
            raise RlxError(
                f"{where}.reference is not a recorded {sign.detector}. "
                "Record it again with `rlx calibrate`."
            )
        self.reference = reference

    @classmethod
    def record(cls, picture: np.ndarray) -> str:
        """A picture of the sign's region as a reference: a small PNG, in base64."""
        png = cv2.imencode(".png", cls.summary(picture), [cv2.IMWRITE_PNG_COMPRESSION, 9])[1]
        return base64.b64encode(png.tobytes()).decode()

    @staticmethod
    @abstractmethod
    def summary(picture: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _accepts(self, reference: np.ndarray) -> bool: ...

    @abstractmethod
    def distance(self, grab: Grab) -> float: ...

    def sees(self, grab: Grab) -> bool:
        return self.distance(grab) <= self.threshold


class Histogram(Detector):
    """The paper's: the Bhattacharyya distance between 8x8x8 colour histograms."""

    default_threshold = 0.15

    @staticmethod
    def summary(picture: np.ndarray) -> np.ndarray:
        """Counts the medians of a grid of 3x3 patches: cheap at any size, and blind to specks."""
        for axis, samples in enumerate(SAMPLES):
            centres = ((np.arange(samples) + 0.5) * picture.shape[axis] / samples).astype(int)
            picture = picture.take(np.add.outer(centres, [-1, 0, 1]).ravel(), axis, mode="clip")
        medians = cv2.medianBlur(picture, 3)[1::3, 1::3]
        counts = cv2.calcHist([medians], [0, 1, 2], None, [BINS] * 3, [0, 256] * 3)
        return counts.reshape(BINS, -1).astype(np.uint16)

    def _accepts(self, reference: np.ndarray) -> bool:
        return reference.dtype == np.uint16 and reference.shape == (BINS, BINS**2)

    def distance(self, grab: Grab) -> float:
        counts = self.summary(grab(self.sign.region)).astype(np.float32)
        return cv2.compareHist(counts, self.reference.astype(np.float32), cv2.HISTCMP_BHATTACHARYYA)


class Template(Detector):
    """One minus the best correlation with a small grey picture, which ignores brightness."""

    default_threshold = 0.3

    @staticmethod
    def summary(picture: np.ndarray) -> np.ndarray:
        height, width = picture.shape[:2]
        scale = min(TEMPLATE_SIDE / max(height, width), 1)
        template = _shrunk(picture, width * scale, height * scale)
        if np.ptp(template) < FAINT:
            raise RlxError(
                "The region is all of one shade, so a template of it would match anything. "
                "Pick a region around some text or a symbol."
            )
        return template

    def _accepts(self, reference: np.ndarray) -> bool:
        return reference.dtype == np.uint8 and reference.ndim == 2 and np.ptp(reference) > 0

    def distance(self, grab: Grab) -> float:
        place, around = self.sign.region, self.sign.region.grown(self.sign.slack)
        height, width = self.reference.shape
        scene = _shrunk(
            grab(around),
            width * (around.right - around.left) / (place.right - place.left),
            height * (around.bottom - around.top) / (place.bottom - place.top),
        )
        correlations = cv2.matchTemplate(scene, self.reference, cv2.TM_CCOEFF_NORMED)
        best = np.abs(correlations).max() if self.sign.also_inverted else correlations.max()
        return float(np.clip(1 - best, 0, 1))


DETECTORS: dict[str, type[Detector]] = {"histogram": Histogram, "template": Template}


def make_detector(sign: Sign, where: str) -> Detector:
    return DETECTORS[sign.detector](sign, where)


def changed_share(before: np.ndarray, after: np.ndarray) -> float:
    """The share of pixels that clearly differ; none if the window was resized in between."""
    if before.shape != after.shape:
        return 0.0
    difference = cv2.cvtColor(cv2.absdiff(before, after), cv2.COLOR_RGB2GRAY)
    return np.count_nonzero(difference > FAINT) / difference.size


def _shrunk(picture: np.ndarray, width: float, height: float) -> np.ndarray:
    grey = cv2.medianBlur(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), 3)
    size = max(round(width), 1), max(round(height), 1)
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA)


def _decode(reference: str) -> np.ndarray | None:
    try:
        png = np.frombuffer(base64.b64decode(reference), np.uint8)
        return cv2.imdecode(png, cv2.IMREAD_UNCHANGED)
    except ValueError, cv2.error:
        return None


class Appearance:
    """A recorded picture comes into view. It counts once, however long it stays."""

    def __init__(self, sign: Sign, where: str) -> None:
        self._detector = make_detector(sign, where)
        self._seen = False

    def happened(self, grab: Grab) -> bool:
        before, self._seen = self._seen, self._detector.sees(grab)
        return self._seen and not before


class Change:
    """A region, such as a score counter, differs from the step before."""

    default_threshold = 0.01

    def __init__(self, sign: Sign) -> None:
        self._region = sign.region
        self._threshold = self.default_threshold if sign.threshold is None else sign.threshold
        self._picture = np.empty(0, np.uint8)

    def happened(self, grab: Grab) -> bool:
        before, self._picture = self._picture, grab(self._region)
        return changed_share(before, self._picture) > self._threshold


def make_event(sign: Sign, where: str) -> Appearance | Change:
    return Change(sign) if sign.detector == "change" else Appearance(sign, where)
