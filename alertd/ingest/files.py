"""Which files a replay reads, and where each belongs in the archive."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from alertd.config import fields
from alertd.config.naming import NamePattern, air_time
from alertd.ingest.tables import csv_rows
from alertd.records.errors import InputError, UsageError

SUBTITLES, TEXTS = (".vtt", ".srt"), (".txt", ".jsonl")
MEDIA = frozenset([
    ".3gp", ".aac", ".ac3", ".aif", ".aiff", ".amr", ".asf", ".avi", ".caf", ".eac3", ".flac", ".flv", ".m2ts",
    ".m4a", ".m4b", ".m4v", ".mka", ".mkv", ".mov", ".mp2", ".mp3", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".oga",
    ".ogg", ".ogv", ".opus", ".ts", ".vob", ".wav", ".webm", ".wma", ".wmv", ".wtv",
])  # fmt: skip


def readable(folder: Path) -> list[Path]:
    """Media, subtitles and texts at any depth. A text or subtitle file named after a recording is its companion."""
    visible = [
        p for p in folder.rglob("*") if p.is_file() and not any(n[0] in ".~" for n in p.relative_to(folder).parts)
    ]
    timed = {path.with_suffix("") for path in visible if path.suffix.lower() in MEDIA}
    texts = [
        path
        for path in visible
        if path.suffix.lower() in (*SUBTITLES, *TEXTS) and not path.name.endswith(".labels.txt")
    ]
    alone = [path for path in texts if not {path.with_suffix(""), path.with_suffix("").with_suffix("")} & timed]
    return sorted([*alone, *(path for path in visible if path.suffix.lower() in MEDIA)])


def expand(paths: Iterable[Path], *, only_media: bool = False) -> Iterator[Path | InputError]:
    for path in paths:
        if path.is_dir():
            found = [file for file in readable(path) if not only_media or file.suffix.lower() in MEDIA]
            yield from expand(found) if found else [InputError(f"{path}: holds nothing that can be read")]
        elif not path.exists():
            yield InputError(f"{path}: no such file")
        elif not path.is_file():
            yield InputError(f"{path}: not an ordinary file")
        else:
            yield path if path.stat().st_size else InputError(f"{path}: the file is empty")


def printable(path: Path | str) -> str:
    """A file's name need not be UTF-8."""
    return str(path).encode(errors="surrogateescape").decode(errors="replace")


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


@dataclass(frozen=True)
class Placement:
    channel: str | None = None
    aired: float | None = None
    language: str | None = None

    def over(self, other: Placement) -> Placement:
        return Placement(
            self.channel or other.channel,
            other.aired if self.aired is None else self.aired,
            self.language or other.language,
        )


def read_manifest(path: Path, zone: tzinfo) -> dict[Path, Placement]:
    """Its columns are file, channel, aired and language; files are relative to it."""
    found, problems = {}, []
    try:
        for line, row in csv_rows(path, ("file", "path")):
            try:
                if unknown := [name for name in row if name in ("date", "time", "lang", "station") and row[name]]:
                    raise ValueError(
                        f"the column {unknown[0]} is not read; the columns are file, channel, aired and language"
                    )
                file = (path.parent / (row.get("file") or row.get("path") or "")).resolve()
                if file in found or file.is_dir():
                    raise ValueError("each row must name a file of its own")
                aired, language = row.get("aired"), row.get("language")
                found[file] = Placement(
                    " ".join(row.get("channel", "").split()) or None,
                    air_time(aired, zone) if aired else None,
                    fields.language(language) if language else None,
                )
            except ValueError as error:
                problems.append(f"{path}:{line}: {error}")
    except InputError as error:
        problems.append(str(error))
    if problems:
        raise UsageError("\n".join(problems))
    return found


@dataclass(frozen=True)
class Placer:
    """The manifest counts before the name pattern, and that before what was given for all files."""

    zone: tzinfo
    given: Placement = field(default_factory=Placement)
    manifest: dict[Path, Placement] = field(default_factory=dict)
    pattern: NamePattern | None = None

    def __call__(self, path: Path) -> Placement:
        listed = self.manifest.get(path.resolve())
        try:
            named = Placement(*self.pattern.read(path, self.zone)) if self.pattern and not listed else Placement()
        except ValueError as error:
            raise InputError(str(error)) from error
        return (listed or named).over(self.given)

    def channels(self, paths: Iterable[Path | InputError]) -> Iterator[str]:
        """Those that the files will be placed in."""
        for path in paths:
            with suppress(InputError):
                if isinstance(path, Path):
                    yield self(path).channel or printable(path.stem)
