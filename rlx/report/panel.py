"""One picture of a decision: the game, the network's view and its choice, side by side."""

from collections.abc import Container, Sequence
from typing import NamedTuple

import cv2
import numpy as np

HEIGHT = 360
MAX_GAME_WIDTH = 720
SIDE_WIDTH = 280
MARGIN = 14
TITLE_HEIGHT = 36
BACKGROUND, TRACK, TEXT = (18, 18, 28), (36, 38, 56), (220, 220, 230)
BAR, CHOSEN = (95, 105, 150), (80, 230, 170)
BAR_LEFT, BAR_WIDTH, NAME_LETTERS = 62, 126, 7


class Moment(NamedTuple):
    game: np.ndarray | None  # RGB, if the env has a picture
    observation: np.ndarray  # [time, *frame]
    values: np.ndarray | None  # [actions]
    action: np.ndarray
    score: float
    values_name: str
    action_names: Sequence[str]


def as_pictures(observation: np.ndarray) -> list[np.ndarray]:
    """Each frame of [time, height, width, *colours] as RGB. Zero difference is grey."""
    ranges = {"uint8": (0, 255), "int16": (-255, 255)}
    values = observation.astype(np.float32)
    low, high = ranges.get(observation.dtype.name, (values.min(), values.max()))
    levels = ((values - low) * (255 / (high - low or 1))).clip(0, 255)
    levels = levels.reshape(*levels.shape[:3], -1)
    colours = levels[..., :3] if levels.shape[3] in (3, 4) else levels.mean(3, keepdims=True)
    return list(np.broadcast_to(colours, (*levels.shape[:3], 3)).astype(np.uint8, order="C"))


class Panel:
    """Draws every moment at the size that the first one sets, as a video needs."""

    def __init__(self, first: Moment) -> None:
        self.game_width = 0
        if first.game is not None:
            height, width = first.game.shape[:2]
            self.game_width = min(MAX_GAME_WIDTH, round(width * HEIGHT / height / 2) * 2)
        self.size = (self.game_width + 2 * SIDE_WIDTH, HEIGHT)

    def draw(self, moment: Moment) -> np.ndarray:
        canvas = np.empty((HEIGHT, self.size[0], 3), np.uint8)
        canvas[:] = np.full((self.size[0], 3), BACKGROUND, np.uint8)
        game, view, values = np.split(canvas, [self.game_width, self.game_width + SIDE_WIDTH], 1)
        if moment.game is not None:
            _fit(game, moment.game)
        self._draw_view(_titled(view, "what the network sees"), moment.observation)
        self._draw_choice(values, moment)
        _write(values, f"score {moment.score:z.6g}", MARGIN, HEIGHT - MARGIN)
        return canvas

    def _draw_choice(self, column: np.ndarray, moment: Moment) -> None:
        values, action, names = moment.values, moment.action, moment.action_names
        if values is not None:
            area = _titled(column, moment.values_name)[:-TITLE_HEIGHT]
            _draw_bars(area, names, values, 0, _lengths(values), [int(action)])
        elif action.ndim:
            area = _titled(column, "action, from -1 to 1")[:-TITLE_HEIGHT]
            _draw_bars(area, names, action, 0.5, (action + 1) / 2, range(action.size))

    def _draw_view(self, area: np.ndarray, observation: np.ndarray) -> None:
        if observation.ndim not in (3, 4):
            _draw_features(area, observation.ravel())
            return
        pictures = as_pictures(observation)[-4:]
        rows, columns = min(len(pictures), 2), 1 + (len(pictures) > 2)
        cells = [c for row in np.array_split(area, rows) for c in np.array_split(row, columns, 1)]
        for cell, picture in zip(cells, pictures, strict=False):
            _fit(cell[2:-2, 2:-2], picture)


def _write(area: np.ndarray, text: str, x: int, y: int) -> None:
    cv2.putText(area, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.5, TEXT, 1, cv2.LINE_AA)


def _titled(area: np.ndarray, title: str) -> np.ndarray:
    _write(area, title, MARGIN, 24)
    return area[TITLE_HEIGHT:-MARGIN, MARGIN:-MARGIN]


def _fit(area: np.ndarray, picture: np.ndarray) -> None:
    """Centre the picture in the area. Enlarged pixels stay sharp."""
    zoom = min(area.shape[0] / picture.shape[0], area.shape[1] / picture.shape[1])
    height, width = (max(1, int(side * zoom)) for side in picture.shape[:2])
    top, left = (area.shape[0] - height) // 2, (area.shape[1] - width) // 2
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_NEAREST
    resized = cv2.resize(picture, (width, height), interpolation=method)
    area[top : top + height, left : left + width] = resized.reshape(height, width, -1)[..., :3]


def _draw_features(area: np.ndarray, features: np.ndarray) -> None:
    """One bar for each feature, top to bottom, left of the middle when negative."""
    height, middle = area.shape[0], area.shape[1] // 2
    lengths = (np.tanh(features[np.arange(height) * len(features) // height]) * middle).astype(int)
    offsets = np.arange(area.shape[1]) - middle
    low, high = np.minimum(lengths, 0)[:, None], np.maximum(lengths, 0)[:, None]
    area[(low <= offsets) & (offsets <= high)] = BAR


def _lengths(values: np.ndarray) -> np.ndarray:
    """Probabilities are shares already. Other values span their range: the differences decide."""
    if values.min() >= 0 and np.isclose(values.sum(), 1):
        return values
    return 0.1 + 0.9 * (values - values.min()) / (np.ptp(values) or 1)


def _draw_bars(
    area: np.ndarray,
    names: Sequence[str],
    numbers: np.ndarray,
    origin: float,
    ends: np.ndarray,
    chosen: Container[int],
) -> None:
    """A labelled bar for each number, from `origin` to its end, as shares of the width."""
    row = min(44.0, area.shape[0] / len(numbers))
    for index, (number, end) in enumerate(zip(numbers, ends, strict=True)):
        top, bottom = int((index + 0.15) * row), int((index + 0.85) * row) + 1
        track = area[top:bottom, BAR_LEFT : BAR_LEFT + BAR_WIDTH + 1]
        track[:] = TRACK
        left, right = sorted(int(share * BAR_WIDTH) for share in (origin, end))
        track[:, left : right + 1] = CHOSEN if index in chosen else BAR
        if origin:
            track[:, int(origin * BAR_WIDTH)] = TEXT
        if row >= 14:
            name, line = names[index] if index < len(names) else index, (top + bottom) // 2 + 5
            _write(area, str(name)[:NAME_LETTERS], 0, line)
            _write(area, f"{number:z.2f}", BAR_LEFT + BAR_WIDTH + 7, line)
