"""Users' example texts, with or without topics: JSON Lines, CSV, or folders."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from alertd.config.profiles import Interest
from alertd.ingest import tables
from alertd.ingest.files import readable
from alertd.records.errors import InputError

_LABEL_COLUMNS = ("topics", "topic", "labels", "label", "category")
MOST_EXAMPLES = 200_000


@dataclass(frozen=True)
class Example:
    source: str | Path  # a text, or a recording or subtitle file that holds it
    topics: tuple[str, ...] = ()


def _topics(value: object) -> tuple[str, ...]:
    names = value if isinstance(value, list) else re.split("[,;|]", "" if value is None else str(value))
    return tuple(filter(None, (" ".join(str(name).lower().split()) for name in names)))


def _from_file(path: Path, topics: tuple[str, ...]) -> Iterator[Example]:
    suffix = path.suffix.lower()
    if suffix == ".txt":
        yield Example(tables.checked_text(tables.read_text(path), str(path)), topics)
    elif suffix in (".jsonl", ".json", ".csv", ".tsv"):
        rows = tables.json_rows(path) if suffix.startswith(".json") else tables.csv_rows(path, ("text", "file"))
        for line, row in rows:
            if isinstance(row, InputError):
                raise row
            own = _topics(next((row[name] for name in _LABEL_COLUMNS if name in row), None)) or topics
            named = path.parent / str(row["file"]) if row.get("file") and not row.get("text") else None
            if named and named.suffix.lower() == ".txt":
                yield from _from_file(named, own)
            else:
                yield Example(named or tables.checked_text(row.get("text"), f"{path}:{line}"), own)
    else:
        yield Example(path, topics)


def read(path: Path) -> list[Example]:
    """In a folder, each subfolder's name is the topic of the files in it."""
    found: list[Example] = []
    for file in readable(path) if path.is_dir() else [path]:
        folders = file.relative_to(path).parts[:-1]
        for example in _from_file(file, _topics([*folders[:1]])):
            found.append(example)
            if len(found) > MOST_EXAMPLES:
                raise InputError(f"{path}: holds more than the limit of {MOST_EXAMPLES:,} examples")
    if not found:
        raise InputError(f"{path}: holds no examples")
    return found


def _texts(path: Path | None) -> list[str]:
    sources = [example.source for example in read(path)] if path else []
    if path and not any(isinstance(source, str) for source in sources):
        raise InputError(f"{path}: examples must be .jsonl, .csv or .txt files")
    return [source for source in sources if isinstance(source, str)]


def for_interest(interest: Interest) -> tuple[list[str], list[str]]:
    """Its examples and its not_examples."""
    positive, negative = _texts(interest.examples), _texts(interest.not_examples)
    if interest.method in ("hmm", "svm", "mmi") and 0 < len(positive) < 3:
        raise InputError(f"{interest.examples}: the method {interest.method} needs at least 3 examples")
    if interest.method == "mmi" and interest.examples and len(negative) < 3:
        raise InputError(f"{interest.examples}: the method mmi also needs at least 3 not_examples")
    return positive, negative
