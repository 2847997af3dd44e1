"""Audacity label files: start, end and label, separated by tabs."""

import re
from dataclasses import dataclass
from pathlib import Path

from alertd.config.fields import choose
from alertd.ingest.tables import read_text
from alertd.records.errors import InputError
from alertd.records.units import from_clock

_KINDS = ("story", "advert", "music")


@dataclass(frozen=True)
class Label:
    start: float
    end: float
    name: str


def read(path: Path) -> list[Label]:
    """Audacity writes a decimal comma in some languages, and a spectral range on a line after a backslash."""
    found: list[Label] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        cells = re.split(r"[\s;]+", line.replace('"', "").strip(" \t;"), maxsplit=2)
        try:
            if cells[0] not in ("", "\\") and (found or cells[0].lower() != "start"):
                start, end = (from_clock(cell.replace(",", ".")) for cell in [*cells, ""][:2])
                if end < start:
                    raise ValueError(f"it ends at {cells[1]}, before it starts")
                found.append(Label(start, end, "".join(cells[2:])))
        except ValueError as error:
            raise InputError(f"{path}:{number}: {error}; a line is start, end and label, separated by tabs") from error
    return sorted(found, key=lambda label: label.start)


def segments(recording: Path) -> list[Label]:
    """From the .labels.txt beside it. A label is story, advert or music, perhaps with a colon and a note."""
    path = recording.with_suffix(".labels.txt")
    try:
        found = [
            Label(own.start, own.end, choose(own.name.partition(":")[0].strip() or "story", _KINDS, "label"))
            for own in read(path)
        ]
    except ValueError as error:
        raise InputError(f'{path}: {error}; write a title as "story: its title"') from error
    if not found:
        raise InputError(f"{path}: holds no labels")
    return found
