"""The items of an RSS or Atom feed."""

import io
from calendar import timegm
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from html.parser import HTMLParser
from typing import Any
from urllib.parse import urljoin

import feedparser

from alertd.ingest.tables import LARGEST_TEXT
from alertd.ingest.web import Fetcher
from alertd.records.errors import InputError
from alertd.text.words import ends_sentence

LARGEST_FEED = 20_000_000  # bytes


@dataclass(frozen=True)
class Item:
    key: str
    link: str
    title: str
    text: str  # begins with the title
    published: float | None
    enclosure: str | None


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag not in ("a", "b", "i", "em", "strong", "span", "u", "mark", "sub", "sup"):
            self.parts.append(" ")

    def handle_data(self, data: str) -> None:
        self.parts.append(data)


def _plain(detail: Mapping[str, Any] | None) -> str:
    text = str(detail["value"]) if detail else ""
    if detail and "html" in detail["type"]:
        parser = _Text()
        parser.feed(text)
        parser.close()
        text = "".join(parser.parts)
    return " ".join(text.split())


def _item(entry: Any, home: str) -> Item:
    title = _plain(entry.get("title_detail"))
    body = max(map(_plain, [entry.get("summary_detail"), *entry.get("content", ())]), key=len)
    text = f"{title}{'' if not title or ends_sentence(title) else '.'} {body}".strip()[:LARGEST_TEXT]
    media = [
        e["href"]
        for e in entry.get("enclosures", ())
        if e.get("href") and e.get("type", "audio").startswith(("audio", "video"))
    ]
    link, date = str(entry.get("link", "")), entry.get("published_parsed") or entry.get("updated_parsed")
    key = sha256(str(entry.get("id") or (link and link + title) or text).encode(errors="replace")).hexdigest()[:32]
    return Item(
        key,
        link or title,
        title,
        text,
        timegm(date) if date and date[0] > 1970 else None,
        urljoin(home, media[0]) if media else None,
    )


def poll(fetcher: Fetcher, validators: Mapping[str, str]) -> tuple[list[Item], dict[str, str]]:
    """The items, oldest first, and the headers for the next request. There are none if the feed has not changed."""
    with fetcher.get(fetcher.home, LARGEST_FEED, validators) as (response, body):
        if response.status_code == 304:
            return [], dict(validators)
        # As a stream: feedparser would open a string as an address or a file.
        feed = feedparser.parse(
            io.BytesIO(b"".join(body)), response_headers={"content-type": response.headers.get("content-type", "")}
        )
    if not feed.get("version") and not feed.entries:
        raise InputError("not an RSS or Atom feed")
    asked = {"If-None-Match": response.headers.get("etag"), "If-Modified-Since": response.headers.get("last-modified")}
    items = [_item(entry, fetcher.home) for entry in reversed(feed.entries)]
    return sorted(items, key=lambda item: item.published or 0), {name: value for name, value in asked.items() if value}
