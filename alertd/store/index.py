"""The full-text index of stories, and the spellings that may be names. It proposes; the matcher decides."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2s

from alertd.records.evidence import Word
from alertd.records.stories import Content, Story
from alertd.store.database import Database, listing
from alertd.text.language import zipf
from alertd.text.normalise import compounds, joined, pieces
from alertd.text.sound import sound_key
from alertd.text.words import bare

_SURE = 0.9
_PAGE = 200


def channel_key(channel: str) -> str:
    return blake2s(channel.casefold().encode(), digest_size=6).hexdigest() + "_"


def _keys(words: Sequence[Word], language: str) -> tuple[list[str], set[str]]:
    """The best path's keys in order, and those that a phrase can meet out of that order."""
    best = [piece for word in words for piece in pieces(word.text, language)]
    other = {piece.key for _, _, piece in compounds(best, language)}
    for index, word in enumerate(words):
        if len(parts := pieces(word.text, language)) > 1:
            other.add(joined(parts, language).key)
        for text, _ in word.rivals:
            if parts := pieces(text, language):
                other |= {piece.key for piece in (*parts, joined(parts, language))}
                other |= {piece.key for _, _, piece in compounds(parts, language)}
        if index and word.confidence + sum(share for _, share in word.rivals) <= _SURE:  # a phrase may pass over it
            other |= {piece.key for piece in pieces(words[index - 1].text, language)}
    return [piece.key for piece in best], other


def _spellings(words: Sequence[Word], language: str) -> Iterator[str]:
    """Words that are rare, unsure or have a capital, and pairs of which one is unsure."""
    texts = [bare(word.text).removesuffix("'s") for word in words]
    for index, (word, text) in enumerate(zip(words, texts, strict=True)):
        if word.confidence < _SURE or not text.islower() or zipf(text, language) < 3:
            yield text.lower()
        if index and min(word.confidence, words[index - 1].confidence) < _SURE and not texts[index - 1].islower():
            yield f"{texts[index - 1]} {text}".lower()


def keys(content: Content) -> tuple[str, str]:
    """The columns `best` and `other`."""
    found = [
        _keys(words, content.language)
        for words in (content.words, content.captions, *(line.words for line in content.screen))
    ]
    checked = (
        piece.key
        for check in content.checks
        if check.confidence >= 0.1
        for piece in pieces(check.spelling, content.language)
    )
    return " ".join(key for own, _ in found for key in own), " ".join(
        sorted({*checked, *(key for _, own in found for key in own)})
    )


def add(db: Database, number: int, story: Story) -> None:
    content, language = story.content, story.content.language
    sql = "INSERT INTO story_index (rowid, best, other, channel) VALUES (?, ?, ?, ?)"
    db.run(sql, number, *keys(content), channel_key(story.recording.channel))
    db.run("INSERT OR IGNORE INTO languages VALUES (?)", language)
    if content.via == "speech":
        rows = [(sound_key(text), text) for text in set(_spellings(content.words, language)) if len(text) > 2]
        db.many("INSERT OR IGNORE INTO spellings VALUES (?, ?)", rows)


def remove(db: Database, number: int) -> None:
    db.run("DELETE FROM story_index WHERE rowid = ?", number)


def languages(db: Database) -> list[str]:
    return db.column("SELECT language FROM languages")


def spellings(db: Database, sounds: Iterable[str]) -> list[str]:
    return db.column(
        "SELECT spelling FROM spellings WHERE sound IN (SELECT value FROM json_each(?))", listing([*sounds])
    )


def matching(db: Database, expression: str, low: int, high: int) -> Iterator[int]:
    """Story numbers, newest first. No read stays open between pages."""
    sql = (
        "SELECT rowid FROM story_index WHERE story_index MATCH ? AND rowid >= ? AND rowid < ?"
        " ORDER BY rowid DESC LIMIT ?"
    )
    while numbers := db.column(sql, expression, low, high, _PAGE):
        yield from numbers
        if len(numbers) < _PAGE:
            return
        high = numbers[-1]


def counts(db: Database, expression: str, low: int, high: int, width: int) -> dict[int, int]:
    """How many stories are proposed in each span of `width` numbers from `low`."""
    sql = (
        "SELECT (rowid - ?2) / ?4, count(*) FROM story_index WHERE story_index MATCH ?1 AND rowid >= ?2"
        " AND rowid < ?3 GROUP BY 1"
    )
    return dict(db.rows(sql, expression, low, high, width))
