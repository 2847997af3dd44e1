"""The video features of section 3.1 of the ALERT paper, which names them but gives no formulas.

With d the absolute difference in luminance from the frame before, at 64 by 36 pixels:

- the centre of motion is the centroid of d, its velocity is that centroid's change, its variance is d's spread
  around it;
- the intensity of motion is the log of the mean of d;
- the difference histogram is the log of the distance between the two frames' luminance histograms;
- the dissolve feature is the correlation of one signed difference with the next, over the whole picture: in a dissolve
  every pixel keeps moving the same way;
- mean Y, U and V.

Two more tell a cut from fast motion: how unlike the two frames are, and how far the intensity exceeds its neighbours'.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from alertd.media.frames import Plane
from alertd.records.evidence import Frames
from alertd.text.embedding import Vector

NAMES = (
    "centre x", "centre y", "velocity x", "velocity y", "variance x",
    "variance y", "intensity", "histogram", "dissolve",
    "Y", "U", "V", "unlikeness", "peak",
)  # fmt: skip
MARGIN = 0.3  # seconds of neighbouring frames that a frame's features need
_SIZE, _LOOK = (64, 36), (12, 6)
_PICTURE = 0.72  # the share of the height above captions and tickers

cv2.setNumThreads(1)


def shrink(planes: list[Plane]) -> Plane:
    """The picture above the captions, tiny, with Y, U and V on the last axis."""
    parts = []
    for plane in planes[:3]:
        step = max(1, plane.shape[1] // (3 * _SIZE[0]))
        parts.append(
            cv2.resize(
                np.ascontiguousarray(plane[: max(1, int(len(plane) * _PICTURE)) : step, ::step]),
                _SIZE,
                interpolation=cv2.INTER_AREA,
            )
        )
    return np.stack(parts, axis=-1).astype(np.uint8)


def _correlation(a: Vector, b: Vector, floor: float) -> Vector:
    return np.asarray(
        (a * b).mean(axis=(1, 2)) / np.sqrt(((a * a).mean(axis=(1, 2)) + floor) * ((b * b).mean(axis=(1, 2)) + floor))
    )


def _before(values: Vector) -> Vector:
    return np.concatenate([values[:1], values[:-1]])


def _measure(small: Vector) -> Vector:
    light = small[..., 0]
    change = light - _before(light)
    motion = np.maximum(np.abs(change) - 1, 0) + 0.01
    columns = []
    for across in (motion.sum(axis=1), motion.sum(axis=2)):
        share, place = across / across.sum(axis=1, keepdims=True), np.linspace(-1, 1, across.shape[1])
        centre = share @ place
        columns.append((centre, centre - _before(centre), np.sqrt(np.maximum(share @ place**2 - centre**2, 0))))
    histograms = (
        np.array([np.bincount(frame.ravel().astype(int) >> 4, minlength=16) for frame in light]) / light[0].size
    )
    intensity = np.log(np.abs(change).mean(axis=(1, 2)) + 0.2)
    neighbours = np.delete(
        sliding_window_view(np.pad(intensity, 3, "reflect" if len(light) > 3 else "edge"), 7), 3, axis=1
    )
    detail = light - light.mean(axis=(1, 2), keepdims=True)
    steady = _correlation(change, _before(change), 0.5) * (np.abs(change) > 1).mean(axis=(1, 2))
    return np.column_stack([
        *(axis[kind] for kind in range(3) for axis in columns), intensity,
        np.log(np.abs(histograms - _before(histograms)).sum(axis=1) + 0.02), steady, small.mean(axis=(1, 2)) / 128 - 1,
        np.sqrt(np.maximum(1 - _correlation(detail, _before(detail), 1e-3), 0)) * (intensity > 0),
        np.clip(intensity - np.sort(neighbours)[:, -2], -1, 3),
    ])  # fmt: skip


def describe(times: list[float], small: list[Plane], start: float, end: float) -> Frames | None:
    """The frames from `start` to `end`, among some with a margin around them."""
    own = [index for index, time in enumerate(times) if start <= time < end]
    if not own:
        return None
    sampled = {int(2 * times[index]): index for index in reversed(own)}.values()
    looks = (
        (round(times[i], 2), cv2.resize(small[i], _LOOK, interpolation=cv2.INTER_AREA).tobytes())
        for i in sorted(sampled)
    )
    return Frames(
        tuple(round(times[i], 3) for i in own),
        _measure(np.array(small, np.float32))[own].astype("<f2").tobytes(),
        tuple(looks),
    )
