"""Ties a live recording's sample count to the clock."""

from math import inf

_SETTLING, _PERIOD = 12.0, 60.0  # seconds
_FINE, _DRIFT = 0.25, 1.0


class AirClock:
    """Sound never arrives before it airs, so the earliest arrival in a period dates it best.

    That dates a server's opening burst back to when it aired, and sees through HLS's bursts and the network's delays.
    """

    def __init__(self) -> None:
        self._zero: float | None = None  # the air time of position 0, as last stated
        self._earliest, self._opened, self._period_began = inf, 0.0, 0.0

    def observe(self, now: float, position: float) -> tuple[float, float] | None:
        """A new anchor, as position and air time, if one is needed."""
        zero = now - position
        if self._zero is None:
            self._opened = self._period_began = now
        if self._zero is None or (now - self._opened < _SETTLING and zero < self._zero - _FINE):
            self._zero = zero
            return 0.0, zero
        self._earliest = min(self._earliest, zero)
        if now - self._period_began < _PERIOD:
            return None
        earliest, self._earliest, self._period_began = self._earliest, inf, now
        if abs(earliest - self._zero) < _DRIFT:
            return None
        self._zero = earliest
        return position, earliest + position
