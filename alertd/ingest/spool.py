"""A live recording's sound, on disk from its capture until its analysis. A position in it never moves."""

from pathlib import Path

from alertd.records.units import RATE, SAMPLE_BYTES

_CHUNK = 60 * RATE * SAMPLE_BYTES


class Spool:
    """Sizes and places are in bytes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _path(self, number: int) -> Path:
        return self._folder / f"{number:07}.pcm"

    def _numbers(self) -> list[int]:
        return sorted(int(path.stem) for path in self._folder.glob("*.pcm"))

    def write(self, place: int, data: bytes) -> None:
        while data:
            room = _CHUNK - place % _CHUNK
            with self._path(place // _CHUNK).open("ab") as file:
                file.write(data[:room])
            place, data = place + room, data[room:]

    def size(self) -> int:
        return next((n * _CHUNK + self._path(n).stat().st_size for n in self._numbers()[-1:]), 0)

    def reaches(self, place: int) -> bool:
        number, within = divmod(place - 1, _CHUNK)
        return self._path(number + 1).exists() or (
            self._path(number).exists() and self._path(number).stat().st_size > within
        )

    def read(self, place: int, size: int) -> bytes:
        """Less at the end. What a power cut has taken from the middle reads as silence."""
        data = b""
        while len(data) < size:
            number, within = divmod(place + len(data), _CHUNK)
            wanted, part = min(size - len(data), _CHUNK - within), b""
            complete = self._path(number + 1).exists()
            if self._path(number).exists():
                with self._path(number).open("rb") as file:
                    file.seek(within)
                    part = file.read(wanted)
            data += part.ljust(wanted, b"\0") if complete else part
            if len(part) < wanted and not complete:
                break
        return data

    def discard(self, before: float) -> None:
        for number in self._numbers():
            if (number + 1) * _CHUNK <= before:
                self._path(number).unlink()
