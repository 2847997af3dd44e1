"""Air times as people write them, and as recorders put them into file names."""

import re
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path

_FIELDS = {"%Y": r"\d{4}", "%z": r"(?:Z|[+-]\d\d:?\d\d)", "%b": "[A-Za-z]{3}", **{f"%{c}": r"\d\d" for c in "ymdHMS"}}
_ISO = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T]+(\d\d?)(:.*))?", re.I)


def _timestamp(moment: datetime, zone: tzinfo) -> float:
    if not 1900 <= moment.year <= 2200:
        raise ValueError(f"the year {moment.year} is out of range")
    return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()


def air_time(text: str, zone: tzinfo) -> float:
    """The year comes first, since 01/02/2024 has two readings. Without an offset the time is in `zone`."""
    tidy = text.strip()
    if found := _ISO.fullmatch(tidy):
        tidy = f"{found[1]}-{found[2]:0>2}-{found[3]:0>2}T{found[4] or 0:0>2}{found[5] or ':00'}"
    try:
        return _timestamp(datetime.fromisoformat(tidy.upper()), zone)
    except ValueError:
        raise ValueError(f"{text!r} is not a date with the year first; write it like 2024-03-31 19:55") from None


@dataclass(frozen=True)
class NamePattern:
    """strftime fields, `{channel}` and `*`, as in `{channel}_%Y%m%d-%H%M`. It may match anywhere in a file's name."""

    text: str

    def __post_init__(self) -> None:
        fields = re.findall("%.?", self.text)
        if unknown := [field for field in fields if field not in _FIELDS]:
            raise ValueError(f"{unknown[0]} is not one of {' '.join(_FIELDS)}")
        if fields and not ({"%Y", "%y"} & {*fields} and {"%m", "%b"} & {*fields} and "%d" in fields):
            raise ValueError("a date needs year, month and day, as in %Y%m%d")
        if len(set(fields)) < len(fields) or self.text.count("{channel}") > 1 or self.text.count("*") > 3:
            raise ValueError("each field may appear once, and * three times")

    def read(self, path: Path, zone: tzinfo) -> tuple[str | None, float | None]:
        """The channel and the air time, as far as the pattern holds them."""
        special = {"{channel}": "(?P<channel>.+)", "*": ".*?", **{k: f"(?P<{k[1]}>{v})" for k, v in _FIELDS.items()}}
        parts = re.split(r"(%.|\{channel\}|\*)", self.text)
        found = re.search("".join(special.get(part, re.escape(part)) for part in parts), path.name)
        if not found:
            raise ValueError(f"its name does not fit the pattern {self.text}")
        values = found.groupdict()
        channel = values.pop("channel", "").removesuffix(path.suffix) or None
        if not values:
            return channel, None
        return channel, _timestamp(
            datetime.strptime(" ".join(values.values()), " ".join(f"%{k}" for k in values)), zone
        )
