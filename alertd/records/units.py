"""Audio is 16 kHz mono, 16 bits; analysis frames are 10 ms apart."""

import re

RATE = 16_000
SAMPLE_BYTES = 2
FRAME_RATE = 100
HOP = RATE // FRAME_RATE
DAY = 86_400  # seconds


def to_samples(seconds: float) -> int:
    return round(seconds * RATE)


def to_seconds(samples: int) -> float:
    return samples / RATE


def to_frames(seconds: float) -> int:
    return round(seconds * FRAME_RATE)


def clock(seconds: float) -> str:
    """A position in a recording, as a player shows it: 3:07 or 1:03:07."""
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def from_clock(text: str) -> float:
    """Seconds, from 187.5, 3:07.5 or 1:03:07."""
    if not re.fullmatch(r"([0-9]{1,4}:){0,2}[0-9]{1,9}(\.[0-9]*)?", text.strip()):
        raise ValueError(f"{text!r} is not a time such as 187.5 or 3:07")
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(text.split(":"))))
