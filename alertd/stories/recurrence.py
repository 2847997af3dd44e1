"""Finds the newscaster without labels: the shot, or the voice, that keeps coming back."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from alertd.text.embedding import Vector

_MOST = 80
_AWAY = 8.0  # seconds; coming back sooner is the to and fro of an interview


Distance = Callable[[Vector], Vector]  # of each row of differences


def _length(differences: Vector) -> Vector:
    return np.asarray(np.linalg.norm(differences, axis=1))


class _Known(Struct, array_like=True):
    vector: bytes
    last: float
    returns: int = 0


class Gallery(Struct):
    """A channel's shots or voices, each with the number of times that it has come back."""

    known: list[_Known] = []

    def _nearest(self, vector: Vector, radius: float, distance: Distance) -> _Known | None:
        if not self.known:
            return None
        vectors = np.frombuffer(b"".join(known.vector for known in self.known), "<f2").reshape(len(self.known), -1)
        distances = distance(vectors - vector)
        return self.known[int(distances.argmin())] if distances.min() < radius else None

    def see(self, vector: Vector, start: float, end: float, radius: float, distance: Distance = _length) -> float:
        """Notes an appearance. From 0 for one never seen before, to 1 for the one that comes back most."""
        known = self._nearest(vector, radius, distance)
        if known is None:
            if len(self.known) == _MOST:
                self.known.remove(min(self.known, key=lambda other: other.last + 600 * min(other.returns, 20)))
            self.known.append(_Known(vector.astype("<f2").tobytes(), end))
            return 0.0
        known.returns += start - known.last > _AWAY
        known.last = end
        known.vector = (0.9 * np.frombuffer(known.vector, "<f2") + 0.1 * vector).astype("<f2").tobytes()
        return known.returns / max(1, *(other.returns for other in self.known))

    def carried_over(self) -> Gallery:
        """For the channel's next recording, whose time starts again. Old counts fade, so a new presenter takes over."""
        return Gallery(
            [_Known(known.vector, -60.0, min(known.returns, 6) // 2) for known in self.known if known.returns > 1]
        )
