"""Text files and tables, as people save them."""

import csv
import io
import json
from collections.abc import Collection, Iterator
from pathlib import Path

from alertd.records.errors import InputError

LARGEST_TEXT = 1_000_000  # characters in one story
LARGEST_FILE = 200_000_000  # bytes, for a file that is read whole


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path}: larger than the limit of {LARGEST_FILE // 10**6} MB")
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _key(name: str) -> str:
    return "_".join(name.lower().split())


def csv_rows(path: Path, wanted: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Line numbers and rows. The header is the first row that names a `wanted` column, and shows the separator."""
    csv.field_size_limit(LARGEST_TEXT)
    text = read_text(path)
    try:
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            headers = ([_key(cell) for cell in row] for _, row in zip(range(20), reader, strict=False))
            if header := next((row for row in headers if set(row) & set(wanted)), None):
                for row in reader:
                    if any(map(str.strip, row[len(header) :])):
                        raise InputError(
                            f"{path}:{reader.line_num}: more cells than the header; put text with {delimiter} in quotes"
                        )
                    if any(map(str.strip, row)):
                        yield reader.line_num, dict(zip(header, map(str.strip, row), strict=False))
                return
    except csv.Error as error:
        raise InputError(f"{path}: {error}") from error
    raise InputError(f"{path}: no header row with a column named {' or '.join(wanted)}")


def json_rows(path: Path) -> Iterator[tuple[int, dict[str, object] | InputError]]:
    """Line numbers, each with its object or with what is wrong there. The file is never whole in memory."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(8 * LARGEST_TEXT), ""), 1):
                if len(line) == 8 * LARGEST_TEXT:
                    raise InputError(f"{path}:{number}: a text has at most {LARGEST_TEXT:,} characters")
                try:
                    if line.strip():
                        yield number, {_key(key): value for key, value in json.loads(line).items()}
                except ValueError, AttributeError, RecursionError:
                    yield number, InputError(f'{path}:{number}: not a JSON object such as {{"id": "1", "text": "…"}}')
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def checked_text(text: object, place: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"{place}: holds no text")
    if len(text) > LARGEST_TEXT:
        raise InputError(f"{place}: a text has at most {LARGEST_TEXT:,} characters")
    return text.encode(errors="replace").decode()  # JSON can spell half of a surrogate pair
