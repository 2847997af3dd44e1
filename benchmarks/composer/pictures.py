"""Shots: functions from a time within the shot to a picture."""

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np
from matplotlib import get_data_path
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT, FPS = 640, 360, 25
Picture = NDArray[np.uint8]
Shot = Callable[[float], Picture]
Random = np.random.Generator


def colour(random: Random, low: int = 20, high: int = 235) -> tuple[int, int, int]:
    red, green, blue = random.integers(low, high, 3).tolist()
    return red, green, blue


def texture(random: Random, width: int = WIDTH, height: int = HEIGHT, shapes: int = 12) -> Picture:
    picture = cv2.resize(
        np.clip(random.normal(colour(random), 30, (3, 4, 3)), 0, 255).astype(np.uint8),
        (width, height),
        interpolation=cv2.INTER_CUBIC,
    )
    for _ in range(shapes):
        x, y, size = (int(random.integers(limit)) for limit in (width, height, height // 3))
        if random.random() < 0.6:
            cv2.rectangle(picture, (x, y), (x + size, y + int(random.integers(10, height // 2))), colour(random), -1)
        else:
            cv2.circle(picture, (x, y), size // 2, colour(random), -1, cv2.LINE_AA)
    return np.asarray(picture, np.uint8)


@lru_cache(maxsize=200)
def lettering(text: str, size: int, ink: tuple[int, int, int], paper: tuple[int, int, int]) -> Picture:
    font = ImageFont.truetype(Path(get_data_path()) / "fonts/ttf/DejaVuSans-Bold.ttf", size)
    image = Image.new("RGB", (int(font.getlength(text)) + size, int(size * 1.5)), paper)
    ImageDraw.Draw(image).text((size // 2, size // 6), text, ink, font)
    return np.asarray(image)


def paste(picture: Picture, part: Picture, x: int, y: int) -> None:
    part = part[: len(picture) - y, : picture.shape[1] - x]
    picture[y : y + len(part), x : x + part.shape[1]] = part


@cache
def clip(path: Path) -> list[Picture]:
    with av.open(str(path)) as file:
        return [
            np.asarray(frame.to_ndarray(width=480, height=270, format="rgb24"))
            for frame in islice(file.decode(video=0), 250)
        ]


def looping(frames: list[Picture], start: int = 0) -> Shot:
    """Forwards, then backwards, so that it never jumps."""
    return lambda time: frames[abs((start + int(time * FPS)) % (2 * len(frames) - 2) - len(frames) + 1)]


def camera(source: Shot, random: Random, unrest: float) -> Shot:
    """A new framing and tint of a source, with a pan, a zoom and some shake."""
    zoom, mirrored, order = (
        random.uniform(1.15, 1.9),
        random.random() < 0.5,
        random.permutation(3) if random.random() < 0.5 else np.arange(3),
    )
    phase, speed, shake = (
        random.uniform(0, 7, 3),
        unrest * random.uniform(0, 0.35, 3),
        unrest * random.choice([0, 0, 0.004]),
    )
    tint = np.eye(3)[order] * random.uniform(0.7, 1.2)

    def shoot(time: float) -> Picture:
        frame, swing = source(time), 0.5 + 0.5 * np.sin(phase + speed * time)
        scale = WIDTH / frame.shape[1] * zoom * (1 + 0.15 * swing[2])
        x, y = (swing[:2] + shake * np.sin(time * np.array([13, 17])) * 4) * (
            np.array(frame.shape[1::-1]) * scale - (WIDTH, HEIGHT)
        )
        moved = cv2.warpAffine(
            cv2.transform(frame, tint),
            np.array([[scale, 0, -x], [0, scale, -y]]),
            (WIDTH, HEIGHT),
            borderMode=cv2.BORDER_REFLECT,
        )
        return np.ascontiguousarray(moved[:, ::-1] if mirrored else moved, np.uint8)

    return shoot


def drawn_scene(random: Random) -> Shot:
    ground = texture(random, 480, 270, 40)
    movers = [
        (random.uniform(0, 400, 2), random.normal(0, 25, 2), colour(random), int(random.integers(6, 30)))
        for _ in range(random.integers(5))
    ]

    def draw(time: float) -> Picture:
        picture = ground.copy()
        for place, speed, paint, size in movers:
            cv2.circle(
                picture, ((place + speed * time) % (480, 270)).astype(int).tolist(), size, paint, -1, cv2.LINE_AA
            )
        return picture

    return draw


def presenter(backdrop: Picture, across: float, random: Random, face: list[Picture] | None = None) -> Shot:
    """A talking head before a backdrop: a real one if `face` is given, else drawn."""
    suit, hair, size = colour(random, 10, 120), colour(random, 10, 90), random.uniform(0.85, 1.2)
    skin = (np.array([235, 190, 160]) * random.uniform(0.55, 1)).tolist()

    def draw(time: float) -> Picture:
        picture, x, y = backdrop.copy(), int(across * WIDTH + 4 * np.sin(1.3 * time)), int(140 + 3 * np.sin(2.1 * time))
        if face:
            paste(
                picture,
                np.asarray(cv2.resize(looping(face)(time), (280, 300)), np.uint8),
                int(across * WIDTH) - 140,
                60,
            )
            return picture
        mouth = 2 + 5 * abs(np.sin(11 * time) * np.sin(2.7 * time))
        parts = [
            (0, 215, 115, 150, suit),
            (0, -14, 50, 56, hair),
            (0, 4, 43, 55, skin),
            (0, 32, 13, mouth, (110, 40, 45)),
        ]
        for dx, dy, wide, high, paint in [*parts, (-16, -4, 4, 4, (30, 30, 40)), (16, -4, 4, 4, (30, 30, 40))]:
            cv2.ellipse(
                picture,
                (int(x + dx * size), int(y + dy * size)),
                (int(wide * size), int(high * size)),
                0,
                0,
                360,
                paint,
                -1,
                cv2.LINE_AA,
            )
        return picture

    return draw


def with_window(shot: Shot, inset: Picture, left: bool) -> Shot:
    def draw(time: float) -> Picture:
        paste(picture := shot(time), inset, 30 if left else WIDTH - 30 - inset.shape[1], 45)
        return picture

    return draw


def titles(name: str, random: Random, *, closing: bool) -> Shot:
    """Rings that spread at the opening, and fade to black at the end."""
    paper, ink, speed = colour(random, 10, 110), colour(random, 130, 255), random.uniform(90, 260)

    def draw(time: float) -> Picture:
        picture = np.full((HEIGHT, WIDTH, 3), paper, np.uint8)
        for ring in range(5):
            cv2.circle(
                picture,
                (WIDTH // 2, HEIGHT // 2),
                int(ring * 80 + speed * time / (1 + 2 * closing)) % 400,
                ink,
                10,
                cv2.LINE_AA,
            )
        words = lettering(name, 38, (255, 255, 255), paper)
        paste(picture, words, (WIDTH - words.shape[1]) // 2, 150)
        return np.asarray(cv2.convertScaleAbs(picture, alpha=max(0.0, 1 - time / 4) if closing else 1), np.uint8)

    return draw


def weather_map(random: Random) -> Shot:
    land = cv2.resize(random.random((6, 9)), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)[..., None] > 0.5
    ground = (
        np.where(land, random.normal((90, 160, 80), 15), random.normal((50, 110, 200), 15))
        .clip(0, 255)
        .astype(np.uint8)
    )
    clouds = random.uniform((0, 0), (WIDTH, HEIGHT), (7, 2))

    def draw(time: float) -> Picture:
        picture = ground.copy()
        for x, y in clouds:
            cv2.ellipse(
                picture, (int(x + 9 * time) % WIDTH, int(y)), (42, 18), 0, 0, 360, (240, 240, 245), -1, cv2.LINE_AA
            )
        return picture

    return draw


def transition(effect: str, old: Picture, new: Picture, share: float) -> Picture:
    if effect == "wipe":
        return np.hstack([new[:, : int(share * WIDTH)], old[:, int(share * WIDTH) :]])
    return np.asarray(cv2.addWeighted(old, 1 - share, new, share, 0), np.uint8)
