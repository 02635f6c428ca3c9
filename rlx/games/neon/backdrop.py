"""The sky, the sun, the skyline and the ground: all that lies behind the walls and the car.

Everything that moves here (grid lines, the sun's stripes, twinkling stars) moves a row at a time.
So the backdrop is painted twice, with those things dark and lit, and a frame only picks each of
its rows from a few ready blends of the two.
"""

import cv2
import numpy as np

from rlx.games.neon.camera import EYE_HEIGHT, SPEED, Camera
from rlx.games.neon.rules import LANES

BLENDS = 6
GRID_SPACING = 0.22  # in depth
SUN_CENTRE, SUN_RADIUS = 0.325, 0.215  # shares of the frame's height, like all lengths in the sky
STRIPES_TOP = 0.22

PINK = np.array([255, 40, 170], np.float32)
CYAN = np.array([30, 220, 255], np.float32)
VIOLET = np.array([150, 50, 255], np.float32)
WHITE = np.array([255, 255, 255], np.float32)


class Backdrop:
    def __init__(self, camera: Camera) -> None:
        width, height = camera
        self._rows = np.arange(height)
        y = ((self._rows + 0.5) / height).astype(np.float32)
        self._sky_y, ground_y = y[y <= 0.5], y[y > 0.5]
        self._depth = EYE_HEIGHT * camera.lane_pixels / height / (ground_y - 0.5)
        self._row_depth = self._depth / (ground_y - 0.5) / height  # the depth that a row spans
        # Far lines are closer together than the rows, and would flicker.
        self._blur = (self._row_depth / GRID_SPACING * 2.5).clip(0, 1)

        # Only the right half is painted. Mirroring it lets an agent learn from flipped frames.
        x = ((np.arange(width // 2, width) + 0.5 - width / 2) / height).astype(np.float32)
        sky = _sky(x[None], self._sky_y[:, None], 1 / height)
        ground = _ground(x[None], ground_y[:, None], self._depth[:, None], camera)
        dark, lit = (np.vstack(halves).clip(0, 255) for halves in zip(sky, ground, strict=True))
        self._blends = np.empty((BLENDS, height, width, 4), np.uint8)
        for blend, share in zip(self._blends, np.linspace(0, 1, BLENDS), strict=True):
            half = cv2.addWeighted(dark, 1 - share, lit, share, 0, dtype=cv2.CV_8U)
            half = cv2.cvtColor(half, cv2.COLOR_RGB2BGRA)
            blend[:, width // 2 :], blend[:, : len(x)] = half, cv2.flip(half, 1)

    def at(
        self, seconds: float, rows: slice = slice(None), columns: slice = slice(None)
    ) -> np.ndarray:
        """A new picture, BGRA uint8 [rows, columns, 4]: the layout that Pygame blends fastest."""
        shown = self._rows[rows]
        in_sight = shown[0] < len(self._sky_y)
        sky = self._sky_light(seconds) if in_sight else np.zeros_like(self._sky_y)
        light = np.concatenate([sky, self._grid_light(seconds)])
        blend = (light[rows].clip(0, 1) * (BLENDS - 1) + 0.5).astype(np.intp)
        return self._blends[blend, shown, columns]

    def _sky_light(self, seconds: float) -> np.ndarray:
        y, period = self._sky_y, 0.034
        twinkle = 0.6 + 0.5 * np.sin(y * 90 + (3 * seconds) % (2 * np.pi))
        from_gap = np.abs((y / period - (0.5 * seconds) % 1) % 1 - 0.5) * period
        stripes = (from_gap - 0.042 * (y - STRIPES_TOP)) * len(self._rows) + 0.9
        return np.where(y < SUN_CENTRE - SUN_RADIUS, twinkle, np.where(y < STRIPES_TOP, 1, stripes))

    def _grid_light(self, seconds: float) -> np.ndarray:
        travelled = (SPEED * seconds) % GRID_SPACING
        from_line = np.abs((self._depth + travelled) % GRID_SPACING - GRID_SPACING / 2)
        line = _line(from_line, 0.003, self._row_depth) + 0.18 * np.exp(-from_line / 0.012)
        return line * (1 - self._blur) + 0.3 * self._blur


def _sky(x: np.ndarray, y: np.ndarray, pixel: float) -> tuple[np.ndarray, np.ndarray]:
    """Without and with the sun's disc and the stars: float32 [rows, columns, 3] each."""
    rng = np.random.default_rng(3)
    from_sun = np.hypot(x, y - SUN_CENTRE) - SUN_RADIUS
    sky = _gradient(
        y, {0: (5, 3, 22), 0.18: (20, 8, 58), 0.34: (72, 14, 108), 0.5: (160, 32, 130)}
    ) + _tint(0.4 * np.exp(-from_sun.clip(0) / 0.075), np.array([255, 50, 130], np.float32))

    stars = np.zeros(sky.shape[:2], np.float32)
    for star_x, star_y, size in rng.random((110, 3)) * (x.max(), 0.36, 1):
        rows, columns = np.abs(y[:, 0] - star_y) < 0.01, np.abs(x[0] - star_x) < 0.01
        distance = np.hypot(x[:, columns] - star_x, y[rows] - star_y)
        spot = np.exp(-((distance / (0.0015 + 0.0016 * size**4)) ** 2))
        stars[np.ix_(rows, columns)] += spot * (0.5 + size) * (1 - star_y / 0.38)
    stars *= from_sun > 0.03

    sun = _gradient(y, {0.11: (255, 246, 130), 0.28: (255, 160, 70), 0.47: (255, 96, 150)})
    dark = sky + _tint(stars * np.where(y < SUN_CENTRE - SUN_RADIUS, 0.3, 1), WHITE)
    lit = _cover(sky + _tint(stars, WHITE), sun, (0.5 - from_sun / pixel).clip(0, 1))

    city, solid = _skyline(x, y, rng)
    haze = _tint(0.75 * np.exp((y - 0.5) / 0.014) * np.exp(-x * x), PINK + 40)
    return _cover(dark, city, solid) + haze, _cover(lit, city, solid) + haze


def _skyline(
    x: np.ndarray, y: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The colours of two rows of towers, and the mask of where they stand."""
    city = np.zeros((y.size, x.size, 3), np.float32)
    solid = np.zeros(city.shape[:2], np.float32)
    cell = 1 / 120
    panes = (x / cell % 1 < 0.6) & (y / cell % 1 < 0.4)
    lamps = rng.random((64, 112), np.float32)[(y / cell).astype(int), (x / cell).astype(int)]
    for tallest, shade, lamp in [(0.21, (46, 12, 84), 0.3 * PINK), (0.14, (12, 5, 34), CYAN)]:
        left = 0.0
        while left < x.max():
            right = left + cell * int(rng.integers(3, 9))
            skyline = np.interp(left, [0, 0.14, 0.42, 0.9], [0.14, 0.25, 1, 0.6])
            top = 0.5 - tallest * skyline * rng.uniform(0.35, 1)
            columns = (x[0] >= left) & (x[0] < right)
            tower = np.ix_(y[:, 0] > top, columns)
            windows = panes[tower] * lamps[tower] ** 6
            city[tower] = np.array(shade, np.float32) + _tint(windows, lamp)
            city[np.ix_(np.abs(y[:, 0] - top - 0.0015) < 0.0015, columns)] += 0.35 * PINK
            solid[tower] = 1
            if top < 0.39:
                mast = np.ix_(
                    (y[:, 0] > top - 0.03) & (y[:, 0] <= top),
                    np.abs(x[0] - (left + right) / 2) < 0.0015,
                )
                city[mast], solid[mast] = shade, 1
            left = right + cell * int(rng.integers(0, 2))
    return city, solid


def _ground(
    x: np.ndarray, y: np.ndarray, depth: np.ndarray, camera: Camera
) -> tuple[np.ndarray, np.ndarray]:
    """Without and with the grid's cross lines: float32 [rows, columns, 3] each."""
    across = x * camera.height / camera.lane_pixels * depth  # in lanes from the centre line
    pixel = depth / camera.lane_pixels * np.hypot(1, across / EYE_HEIGHT)  # square to a line there
    from_kerb = np.abs(across - LANES / 2)
    from_line = np.abs((across + 0.5) % 1 - 0.5)
    road = (across < LANES / 2).astype(np.float32)
    near = (1.25 / depth).clip(0, 1) ** 1.6

    # The triangle threshold cuts just above the commonest shades. On a floor of one flat shade it
    # would turn every faint glow white. Sheen and grain spread the shades, so only lights pass.
    sheen = np.exp(-((across / 1.35) ** 2)) * (0.45 + 0.55 * np.exp((0.5 - y) / 0.25))
    asphalt = np.array([5, 4, 16], np.float32) + _tint(sheen, np.array([60, 14, 82], np.float32))
    verge = _gradient(y, {0.5: (44, 7, 74), 0.64: (32, 6, 62), 0.8: (10, 3, 30), 1: (8, 2, 26)})
    dividers = _line(from_line, 0.008, pixel) * (across < LANES / 2 - 0.5) * near
    ground = (
        _cover(verge, asphalt, road)
        + _tint(0.4 * dividers, CYAN)
        + _tint(_line(from_kerb, 0.018, pixel), CYAN + 40)
        + _tint(0.3 * near * np.exp(-from_kerb / (0.03 + 0.5 * (y - 0.75).clip(0))), CYAN)
        + _tint(0.9 * np.exp((0.5 - y) / 0.011) * np.exp(-x * x), PINK + 40)
    )
    ground += np.random.default_rng(0).uniform(-4, 4, ground.shape)  # grain
    grid = _line(from_line, 0.01, pixel) * (across > LANES / 2 + 0.5)
    grid = _tint(grid * (0.08 + 0.92 * near), VIOLET)
    cross_lines = _tint(np.where(road, 0.1 * near, 0.08 + 0.92 * near), VIOLET)
    return ground + grid, ground + np.maximum(grid, cross_lines)


def _line(distance: np.ndarray, half_width: float, pixel: np.ndarray) -> np.ndarray:
    """How much of a pixel a line covers, from the distance between their centres."""
    return np.minimum((half_width - distance) / pixel + 0.5, 2 * half_width / pixel + 0.3).clip(
        0, 1
    )


def _gradient(y: np.ndarray, stops: dict[float, tuple[int, int, int]]) -> np.ndarray:
    channels = [np.interp(y, list(stops), values) for values in zip(*stops.values(), strict=True)]
    return np.stack(channels, axis=-1).astype(np.float32)


def _tint(strength: np.ndarray, colour: np.ndarray) -> np.ndarray:
    return strength.astype(np.float32)[..., None] * colour


def _cover(below: np.ndarray, above: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    return below + (above - below) * opacity[..., None]
