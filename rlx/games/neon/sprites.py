"""The car and the walls' blocks, drawn large and shrunk to smooth their edges."""

from collections.abc import Sequence

import cv2
import numpy as np
import pygame

from rlx.games.neon.camera import CAR_LENGTH, Camera

BLOCK_HEIGHT = 0.4  # in lanes
BLOCK_MARGIN = 0.1  # room for the glow on every side

Colour = tuple[int, int, int]
Point = tuple[float, float, float]  # x, height, and the share of the car's length from its tail
Panel = tuple[Colour, list[Point]]


def with_glow(sprite: pygame.Surface, lights: pygame.Surface, radius: float) -> pygame.Surface:
    """`sprite` over a blurred copy of `lights`."""
    glow = lights.premul_alpha()
    pixels = np.frombuffer(pygame.image.tobytes(glow, "BGRA"), np.uint8).reshape(glow.height, -1, 4)
    kernel = 2 * round(2 * radius) + 1
    blurred = cv2.GaussianBlur(pixels, (kernel, kernel), radius)
    glow = pygame.image.frombytes(blurred.tobytes(), glow.size, "BGRA")
    glow.blit(sprite.premul_alpha(), special_flags=pygame.BLEND_PREMULTIPLIED)
    return glow


def block(camera: Camera) -> pygame.Surface:
    """The face of one closed lane with its glow, at depth 1, with premultiplied alpha."""
    lane = 3 * camera.lane_pixels
    margin = round(BLOCK_MARGIN * lane)
    face = pygame.Surface((round(lane), round(BLOCK_HEIGHT * lane)), pygame.SRCALPHA)
    width, height = face.size
    for row in range(height):
        shade = pygame.Color(255, 125, 195).lerp((245, 50, 160), row / height)
        face.fill(shade, (0, row, width, 1))
    for slope in (-1, 1):  # hazard stripes that meet in the middle
        for start in (0.0, 0.2, 0.4):
            corners = [(start, 0.8), (start + 0.09, 0.8), (start + 0.21, 0.2), (start + 0.12, 0.2)]
            points = [((width - 1) / 2 + slope * x * width, y * height) for x, y in corners]
            pygame.draw.polygon(face, (255, 190, 225), points)
    pygame.draw.rect(face, (255, 60, 165), face.get_rect(), round(0.07 * lane))
    pygame.draw.rect(face, (255, 232, 246), face.get_rect(), round(0.028 * lane))

    sprite = pygame.Surface((width + 2 * margin, height + 2 * margin), pygame.SRCALPHA)
    lights = sprite.copy()
    sprite.blit(face, (margin, margin))
    lights.fill((255, 30, 160, 190), face.get_rect(topleft=(margin, margin)))
    return pygame.transform.smoothscale_by(with_glow(sprite, lights, 0.04 * lane), 1 / 3)


def car(camera: Camera, x: float) -> tuple[pygame.Surface, pygame.Rect]:
    """The car as seen when it is `x` lanes right of the centre line (premultiplied), and where."""
    if x < 0:
        sprite, place = car(camera, -x)
        place.right = camera.width - place.left
        return pygame.transform.flip(sprite, True, False), place

    zoom = 3
    left, top = camera.project(x - 0.75, 0.62, 1)
    place = pygame.Rect(left, top, 1.35 * camera.lane_pixels, 0.8 * camera.lane_pixels)
    body = pygame.Surface((zoom * place.width, zoom * place.height), pygame.SRCALPHA)
    lights = body.copy()

    def paint(surface: pygame.Surface, colour: Colour, corners: Sequence[Point]) -> None:
        points = [camera.project(x + dx, up, 1 + along * CAR_LENGTH) for dx, up, along in corners]
        pixels = [(zoom * (px - place.left), zoom * (py - place.top)) for px, py in points]
        pygame.draw.polygon(surface, colour, pixels)

    for colour, corners in _CAR_LIGHTS:
        paint(lights, colour, corners)
    for colour, corners in _CAR_BODY:
        paint(body, colour, corners)
    sprite = with_glow(body, lights, 0.04 * zoom * camera.lane_pixels)
    return pygame.transform.smoothscale(sprite, place.size), place


def _across(*right_half: Point) -> list[Point]:
    """A panel that spans the car, from the corners of its right half."""
    return [*right_half, *((-x, up, along) for x, up, along in reversed(right_half))]


def _pair(colour: Colour, left: float, right: float, low: float, high: float) -> list[Panel]:
    """A rectangle on the tail and its mirror image."""
    corners = [(left, low), (right, low), (right, high), (left, high)]
    return [(colour, [(side * x, up, 0) for x, up in corners]) for side in (-1, 1)]


def _left_wheel(along: float) -> list[Point]:
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    return [(-0.345, 0.06 + 0.06 * np.sin(angle), along + 0.11 * np.cos(angle)) for angle in angles]


_CAR_LIGHTS: list[Panel] = [((20, 200, 255), _across((0.38, 0, -0.02), (0.37, 0, 1)))]

# A wedge-shaped coupe, far panels first. Right of the centre line only its left flank shows.
_CAR_BODY: list[Panel] = [
    *_pair((8, 8, 20), 0.22, 0.345, 0, 0.1),  # rear tyres
    (
        (70, 140, 215),  # flank
        [(-0.34, 0.04, 0), (-0.33, 0.03, 1), (-0.31, 0.1, 1), (-0.33, 0.16, 0.6), (-0.34, 0.19, 0)],
    ),
    ((8, 8, 20), _left_wheel(0.17)),
    ((8, 8, 20), _left_wheel(0.8)),
    ((170, 225, 255), _across((0.34, 0.19, 0), (0.33, 0.16, 0.6), (0.3, 0.1, 1))),  # deck, bonnet
    (
        (30, 60, 130),  # side window
        [(-0.27, 0.185, 0.12), (-0.28, 0.16, 0.72), (-0.2, 0.27, 0.55), (-0.2, 0.28, 0.32)],
    ),
    ((235, 250, 255), _across((0.27, 0.185, 0.1), (0.2, 0.28, 0.32), (0.2, 0.27, 0.58))),  # cabin
    ((36, 50, 125), _across((0.225, 0.195, 0.13), (0.175, 0.268, 0.29))),  # rear window
    ((120, 170, 240), _across((0.205, 0.22, 0.18), (0.2, 0.226, 0.19))),  # louvres
    ((120, 170, 240), _across((0.19, 0.243, 0.23), (0.185, 0.249, 0.24))),
    ((105, 175, 240), _across((0.31, 0.04, 0), (0.35, 0.1, 0), (0.34, 0.19, 0))),  # tail
    ((24, 16, 56), _across((0.32, 0.108, 0), (0.315, 0.172, 0))),
    *_pair((255, 50, 90), 0, 0.305, 0.12, 0.162),  # light bar
    *_pair((255, 225, 200), 0.13, 0.29, 0.134, 0.15),
    ((20, 24, 64), _across((0.2, 0.04, 0), (0.17, 0.08, 0))),  # diffuser
    *_pair((190, 255, 255), 0.08, 0.14, 0.048, 0.068),  # exhausts
    *_pair((40, 70, 150), 0.24, 0.265, 0.19, 0.23),  # wing
    ((225, 245, 255), _across((0.36, 0.222, -0.02), (0.355, 0.232, 0.06))),
]
