"""Turns a game of Neon into a frame, with no display.

The scene is drawn in one fixed set of colours, from parts that are painted once for each size.
A single colour matrix then applies the drifting hue and the pulse.
"""

import math
from functools import cache, lru_cache, partial

import cv2
import numpy as np
import pygame

from rlx.errors import RlxError
from rlx.games.neon import sprites
from rlx.games.neon.backdrop import Backdrop
from rlx.games.neon.camera import CAR_LENGTH, SPEED, Camera
from rlx.games.neon.rules import LANES, AnalogNeon, Neon, Wall
from rlx.games.neon.sprites import with_glow

ALL = slice(None)
MIN_WIDTH, MAX_WIDTH = 16, 7680
# Frames outside these widths are resized: thin lines would vanish below, and memory grow above.
PAINTED_WIDTHS = (320, 1920)

HUE_SECONDS = 40.0  # for one turn of the colour wheel
PULSE_SECONDS = 1.1
PULSE_BRIGHTNESS = (0.76, 1.04)
SLIDE_SECONDS = 0.12
SLIDE_POSES, ANALOG_POSES = 8, 32  # from one lane to the next
SIGHT_SECONDS = 6.0  # walls rise out of the road this long before they arrive
SINK_SECONDS = 0.22  # and sink once passed, so that they never hide the car for long
FOG_SECONDS = 2.2  # further walls fade, so that the next one stands out
WALL_THICKNESS = 0.06


def frame_size(width: int, height: int | None = None) -> tuple[int, int]:
    """The checked width and height of a frame, which is 16:9 to the nearest pixel."""
    if not MIN_WIDTH <= width <= MAX_WIDTH:
        raise RlxError(f"Neon's width is {width}. Choose from {MIN_WIDTH} to {MAX_WIDTH} pixels.")
    fitting = round(width * 9 / 16)
    if height not in (None, fitting):
        raise RlxError(
            f"Neon's frames are 16:9, and {width}x{height} is not. "
            f"Set the height to {fitting}, or leave it out."
        )
    return width, fitting


def draw(game: Neon, width: int, rows: slice = ALL, columns: slice = ALL) -> np.ndarray:
    """A new frame, or just a part of it: RGB uint8. It depends on the game's state alone."""
    size = frame_size(width)
    painted_width = min(max(width, PAINTED_WIDTHS[0]), PAINTED_WIDTHS[1])
    if width == painted_width:
        return _painter(width).draw(game, rows, columns)
    method = cv2.INTER_AREA if width < painted_width else cv2.INTER_LINEAR
    frame = _painter(painted_width).draw(game, ALL, ALL)
    return cv2.resize(frame, size, interpolation=method)[rows, columns]


class _Painter:
    """The ready-made parts for one size. It keeps nothing of a game, so all games share it."""

    def __init__(self, width: int) -> None:
        self._camera = Camera(*frame_size(width))
        self._backdrop = Backdrop(self._camera)
        self._block = sprites.block(self._camera)
        self._face = lru_cache(maxsize=1024)(self._paint_face)
        self._car = cache(partial(sprites.car, self._camera))
        self._game_over = game_over_screen(self._backdrop)

    def draw(self, game: Neon, rows: slice, columns: slice) -> np.ndarray:
        if game.crashed:
            return self._game_over[rows, columns].copy()
        pixels = part = self._backdrop.at(game.time + game.scenery_offset, rows, columns)
        if (rows, columns) != (ALL, ALL):  # on a whole canvas, so that shapes round the same way
            pixels = np.empty((self._camera.height, self._camera.width, 4), np.uint8)
            pixels[rows, columns] = part
        canvas = pygame.image.frombuffer(pixels.data, self._camera, "BGRA")
        for wall in reversed([*game.track.between(game.walls_passed, game.time + SIGHT_SECONDS)]):
            self._draw_wall(canvas, wall, game.time)
        canvas.blit(*self._car(_car_position(game)), special_flags=pygame.BLEND_PREMULTIPLIED)
        if game.walls_passed:
            self._draw_wall(canvas, game.track[game.walls_passed - 1], game.time)
        part = cv2.cvtColor(pixels[rows, columns], cv2.COLOR_BGRA2RGB)
        return cv2.transform(part, _colour_matrix(game))

    def _draw_wall(self, canvas: pygame.Surface, wall: Wall, now: float) -> None:
        seconds = wall.arrival - now
        risen = min(1, SIGHT_SECONDS - seconds, 1 + seconds / SINK_SECONDS)
        if risen <= 0:
            return
        depth = 1 + CAR_LENGTH + SPEED * seconds
        top = sprites.BLOCK_HEIGHT * risen
        closed = [lane - LANES / 2 for lane in range(LANES) if lane not in wall.open_lanes]
        size = round(self._block.width / depth), math.ceil(self._block.height * risen / depth)
        if seconds < FOG_SECONDS:
            face = self._face(size, None)
            self._draw_sides(canvas, closed, top, depth)
        else:
            face = self._face(size, round(255 * (FOG_SECONDS / seconds) ** 1.5))
        for left in closed:
            x, y = self._camera.project(left + 0.5, top / 2, depth)
            corner = round(x - face.width / 2), round(y - face.height / 2)
            canvas.blit(face, corner, special_flags=pygame.BLEND_PREMULTIPLIED)

    def _paint_face(self, size: tuple[int, int], opacity: int | None) -> pygame.Surface:
        face = pygame.transform.smoothscale(self._block, size)
        if opacity is not None:
            face.fill([opacity] * 4, special_flags=pygame.BLEND_RGBA_MULT)
        return face

    def _draw_sides(
        self, canvas: pygame.Surface, lefts: list[float], top: float, front: float
    ) -> None:
        """The inner side and the lid of each block, which make it look solid."""
        project, back = self._camera.project, front + WALL_THICKNESS
        for left in lefts:
            x = left if left >= 0 else left + 1
            side = [(x, 0, front), (x, 0, back), (x, top, back), (x, top, front)]
            pygame.draw.polygon(canvas, (170, 24, 125), [project(*corner) for corner in side])
        for left in lefts:
            right = left + 1
            lid = [(left, top, front), (left, top, back), (right, top, back), (right, top, front)]
            pygame.draw.polygon(canvas, (255, 140, 205), [project(*corner) for corner in lid])


_painter = lru_cache(maxsize=2)(_Painter)


def _car_position(game: Neon) -> float:
    """In lanes from the centre line, rounded to one of the poses that are kept."""
    if isinstance(game, AnalogNeon):
        return round(game.position * ANALOG_POSES) / ANALOG_POSES - (LANES - 1) / 2
    remaining = max(0, 1 - (game.time - game.moved_at) / SLIDE_SECONDS) ** 2
    lane = game.lane + (game.previous_lane - game.lane) * remaining
    return round(lane * SLIDE_POSES) / SLIDE_POSES - (LANES - 1) / 2


def _colour_matrix(game: Neon) -> np.ndarray:
    """Turns RGB about the grey axis by the current hue, and scales it by the pulse."""
    angle = math.tau * (game.start_hue + game.time / HUE_SECONDS)
    beat = 0.5 + 0.5 * math.cos(math.tau * (game.time + game.scenery_offset) / PULSE_SECONDS)
    dim, bright = PULSE_BRIGHTNESS
    a, b, c = ((1 + 2 * math.cos(angle - math.tau * shift / 3)) / 3 for shift in range(3))
    return (dim + (bright - dim) * beat) * np.array([[a, c, b], [b, a, c], [c, b, a]])


def lettering(text: str, height: float, colour: tuple[int, int, int]) -> pygame.Surface:
    pygame.font.init()
    font = pygame.Font(None, round(height))
    font.italic = True
    return font.render(text, True, colour)


def game_over_screen(backdrop: Backdrop) -> np.ndarray:
    """RGB uint8 [height, width, 3]: a banner over the scenery, drained of its colour."""
    grey = cv2.cvtColor(backdrop.at(0), cv2.COLOR_BGRA2GRAY)
    pixels = (grey[..., None] * np.array([0.3, 0.34, 0.55], np.float32)).astype(np.uint8)
    height, width = grey.shape
    screen = pygame.Surface((width, height))
    screen.blit(pygame.image.frombytes(pixels.tobytes(), (width, height), "RGB"))

    banner = pygame.Surface((width, round(0.42 * height)), pygame.SRCALPHA)
    banner.fill((42, 44, 84, 235))
    top = round(0.33 * height)
    screen.blit(banner, (0, top))

    signs = pygame.Surface((width, height), pygame.SRCALPHA)
    lights = signs.copy()
    for y in (top, top + banner.height):
        signs.fill((170, 245, 255), (0, y - height // 360, width, max(height // 180, 1)))
        lights.fill((30, 220, 255), (0, y - height // 90, width, height // 45))
    title = lettering("GAME OVER", 0.27 * height, (255, 235, 248))
    place = title.get_rect(center=(width / 2, 0.5 * height))
    signs.blit(title, place)
    halo = lettering("GAME OVER", 0.27 * height, (255, 30, 160))
    for dx, dy in [(-1, -1), (-1, 1), (1, -1), (1, 1)]:
        lights.blit(halo, place.move(dx * height / 120, dy * height / 120))
    hint = lettering("PRESS ENTER TO RESTART", 0.075 * height, (110, 235, 255))
    signs.blit(hint, hint.get_rect(center=(width / 2, 0.655 * height)))
    screen.blit(with_glow(signs, lights, height / 70), special_flags=pygame.BLEND_PREMULTIPLIED)
    return np.frombuffer(pygame.image.tobytes(screen, "RGB"), np.uint8).reshape(height, width, 3)
