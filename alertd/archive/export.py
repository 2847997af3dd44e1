"""Alerts as rows, for JSON and for spreadsheets."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, fields
from datetime import UTC, datetime, tzinfo

from alertd.records.alerts import Alert, Hit
from alertd.records.stories import Story
from alertd.text.words import text_of


def timestamp(time: float | None, zone: tzinfo = UTC) -> str | None:
    return None if time is None else datetime.fromtimestamp(time, zone).isoformat(timespec="seconds")


@dataclass(frozen=True)
class HitRow:
    term: str
    heard: str
    at: float
    confidence: float
    via: str

    @classmethod
    def of(cls, hit: Hit) -> HitRow:
        return cls(hit.term, hit.heard, hit.at, hit.confidence, hit.via)


@dataclass(frozen=True)
class Row:
    """`id` is the story's; `aired` and `at` are those of its first hit."""

    id: str | None
    interest: str
    channel: str
    aired: str | None
    source: str
    start: float
    end: float
    at: float
    kind: str
    repeat_of: str | None
    title: str
    quote: str
    score: float
    why: str
    note: str | None
    hits: list[HitRow]

    @classmethod
    def of(cls, alert: Alert, zone: tzinfo, note: str | None = None) -> Row:
        match, quote = alert.match, alert.quotes[0].text if alert.quotes else ""
        return cls(
            alert.story, match.interest, alert.channel,
            timestamp(alert.aired, zone), alert.source, alert.start, alert.end,
            alert.at, alert.kind, alert.repeat_of, alert.title, quote, match.score, match.why, note or match.held_back,
            [HitRow.of(hit) for hit in match.hits],
        )  # fmt: skip


@dataclass(frozen=True)
class TopicRow:
    name: str
    score: float


@dataclass(frozen=True)
class StoryRow:
    id: str
    source: str
    channel: str
    aired: str | None
    start: float
    end: float
    kind: str
    repeat_of: str | None
    title: str
    extract: str
    text: str
    screen_text: list[str]
    topics: list[TopicRow]

    @classmethod
    def of(cls, story: Story) -> StoryRow:
        return cls(
            story.id, story.recording.source, story.recording.channel, timestamp(story.aired), story.start, story.end,
            story.kind, story.repeat_of, story.title, story.extract, text_of(story.content.words),
            list(dict.fromkeys(text_of(line.words) for line in story.content.screen)),
            [TopicRow(*topic) for topic in story.topics],
        )  # fmt: skip


def _inert(value: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def csv_lines(rows: Iterable[Row]) -> Iterator[str]:
    def line(cells: Iterable[object]) -> str:
        csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerow(map(_inert, cells))
        return text.getvalue()

    yield line(field.name for field in fields(Row))
    for row in rows:
        yield line([*astuple(row)[:-1], ", ".join(hit.heard for hit in row.hits)])
