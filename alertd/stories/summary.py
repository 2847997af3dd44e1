"""A story's title and extract, in its own words."""

from collections.abc import Sequence

from alertd.records.evidence import Passage
from alertd.records.stories import Content
from alertd.stories.phrases import is_formula
from alertd.text.embedding import mean, unpack
from alertd.text.language import zipf
from alertd.text.words import bare, sentences, text_of

_TITLE, _EXTRACT = 90, 420  # characters


def shorten(text: str, limit: int, language: str = "en") -> str:
    """At a comma if there is one late enough, and never after a function word."""
    if len(text) <= limit:
        return text
    if (comma := text.rfind(", ", limit * 2 // 3, limit)) > 0:
        return text[:comma]
    words = text[:limit].split()[:-1] or [text[:limit]]
    while len(words) > 3 and zipf(bare(words[-1]), language) > 5.8:
        words.pop()
    return " ".join(words).rstrip(",;:") + "…"


def _readable(text: str) -> str:
    text = text.replace(">", "").strip()
    return text[:1].upper() + text[1:]


def summarise(content: Content, parts: Sequence[Passage] = ()) -> tuple[str, str]:
    """The headline on screen or else the lead, and the lead with the most central other sentence.

    `parts` are the sentences with their embeddings; without them the first two sentences serve.
    """
    spans = [(part.first, part.stop) for part in parts] or list(sentences(content.words))[:4]
    texts = [_readable(text_of(content.words[first:stop])) for first, stop in spans]
    centre = mean(parts)
    worth = [float(unpack(part.vector) @ centre) for part in parts] or [1.0] * len(texts)
    usable = [i for i, text in enumerate(texts) if len(text.split()) > 4 and not is_formula(text)] or range(len(texts))
    lead = max(usable[:3], key=lambda i: worth[i] - 0.3 * usable.index(i), default=None)
    second = max((i for i in usable if i != lead), key=lambda i: worth[i] - 0.01 * i, default=None)
    extract = " ".join(
        shorten(texts[i], _EXTRACT // 2, content.language) for i in sorted(i for i in (lead, second) if i is not None)
    )
    headlines = [line for line in content.screen if line.role == "headline"]
    if headlines:
        title = text_of(max(headlines, key=lambda line: min(len(line.words), 6) * (line.end - line.start + 1)).words)
    else:
        title = "" if lead is None else texts[lead].removesuffix(".")
    return shorten(title, _TITLE, content.language), extract
