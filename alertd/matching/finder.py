"""Finds every hit of many terms in a story: in its speech, its acoustic checks, its captions and its screen text."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from alertd.matching.network import Network, Occurrence
from alertd.records.alerts import CAPTIONS, MAIN, Hit
from alertd.records.evidence import Word
from alertd.records.stories import Content, Via
from alertd.speech.candidates import commonness
from alertd.text.language import EVERYDAY, RARE, zipf
from alertd.text.normalise import pieces
from alertd.text.sound import letters
from alertd.text.terms import readings
from alertd.text.words import bare, text_of

Findings = dict[str, list[Hit]]
LEAST_CONFIDENCE = 0.1
_GLUED = 9  # letters


def lines(content: Content) -> Iterator[tuple[int, Via, Sequence[Word]]]:
    """Each sequence of words in a story, with the number that a hit knows it by."""
    yield MAIN, content.via, content.words
    yield CAPTIONS, "caption", content.captions
    for number, line in enumerate(content.screen):
        yield number, "screen", line.words


def words_of(content: Content, line: int) -> Sequence[Word]:
    return next(words for number, _, words in lines(content) if number == line)


def _confidence(term: str, posterior: float, language: str) -> float:
    """The lattice does not know that the term is watched. The rarer or longer it is, the less likely a chance match."""
    rarity = min(max(4.5 - commonness(term, language), 0.3), 1.7) + 0.5 * (len(pieces(term, language)) - 1)
    odds = posterior * 10 ** min(rarity, 2.0)
    return round(odds / (odds + 1 - posterior), 3)


def _are_words(text: str, language: str) -> bool:
    """Whether it can be split into everyday words."""
    ends = {0}
    for end in range(1, min(len(text), 80) + 1):
        if any(zipf(text[start:end], language) > max(EVERYDAY, 8.5 - 1.2 * (end - start)) for start in ends):
            ends.add(end)
    return len(text) in ends


def _strongest(hits: Iterable[tuple[int, Hit]]) -> list[Hit]:
    """Of hits on the same words, the one of highest rank, then confidence."""
    kept: list[Hit] = []
    taken: set[tuple[int, int]] = set()
    for _, hit in sorted(hits, key=lambda entry: (-entry[0], -entry[1].confidence)):
        places = {(hit.line, place) for place in range(hit.first, hit.stop)}
        if not places & taken:
            taken |= places
            kept.append(hit)
    return sorted((hit for hit in kept if hit.confidence >= LEAST_CONFIDENCE), key=lambda hit: (hit.at, hit.first))


class Finder:
    def __init__(self, terms: Collection[str]) -> None:
        self._terms = frozenset(terms)
        self._long_terms = {
            term: own for term in terms if len(own := letters(term)) >= 5 and not any(map(str.isdigit, term))
        }
        self._index = cache(self._build_index)

    def _build_index(self, language: str) -> dict[str, set[str]]:
        """From the key of a term's first piece to the term. A prefix is listed under its first letter and a star."""
        index: defaultdict[str, set[str]] = defaultdict(set)
        for term in self._terms:
            for head, *_ in readings(term, language):
                for key in head.keys or [head.piece.plain[0] + "*"]:
                    index[key].add(term)
        return dict(index)

    def _occurrences(self, words: Sequence[Word], language: str) -> Iterator[tuple[str, Occurrence]]:
        network, index = Network(words, language), self._index(language)
        keys = {*network.by_key, *(key[:1] + "*" for key in network.by_key)}
        for term in {term for key in keys & index.keys() for term in index[key]}:
            yield from ((term, occurrence) for occurrence in network.find(term))

    def _glued(self, words: Sequence[Word], line: int, language: str) -> Iterator[Hit]:
        """Small text on the screen can lose its spaces. A long term counts inside a long word that is no word."""
        for index, word in enumerate(words):
            if len(spelled := letters(word.text)) >= _GLUED and commonness(word.text, language) == RARE:
                for term, own in self._long_terms.items():
                    before, found, after = spelled.partition(own)
                    if found and (
                        " " in term or all(not rest or _are_words(rest, language) for rest in (before, after))
                    ):
                        yield Hit(term, bare(word.text), word.start, 0.8, "screen", index, index + 1, line)

    def find(self, content: Content) -> Findings:
        """On the same words, the best path counts before an acoustic check, and that before a rival in the lattice."""
        ranked: defaultdict[str, list[tuple[int, Hit]]] = defaultdict(list)
        for line, via, words in lines(content):
            for term, (first, stop, posterior, on_best_path) in (
                self._occurrences(words, content.language) if words else ()
            ):
                confidence = _confidence(term, posterior, content.language)
                hit = Hit(
                    term, bare(text_of(words[first:stop])), words[first].start, confidence, via, first, stop, line
                )
                ranked[term].append((2 * on_best_path, hit))
            for hit in self._glued(words, line, content.language) if via == "screen" else ():
                ranked[hit.term].append((0, hit))
        for check in content.checks:
            if check.spelling in self._terms and content.words:
                first = min(bisect_left(content.words, check.start, key=lambda w: w.start), len(content.words) - 1)
                stop = min(first + len(check.heard.split()), len(content.words))
                ranked[check.spelling].append(
                    (1, Hit(check.spelling, check.heard, check.start, check.confidence, "speech", first, stop))
                )
        return {term: hits for term, entries in ranked.items() if (hits := _strongest(entries))}


def corroborated(hits: Sequence[Hit], within: float = 4.0) -> list[Hit]:
    """A word that was both heard and captioned is one hit, with more confidence."""
    merged = [hit for hit in hits if hit.line != CAPTIONS]
    free = {index for index, hit in enumerate(merged) if hit.via == "speech"}
    for caption in (hit for hit in hits if hit.line == CAPTIONS):
        near = [(abs(merged[i].at - caption.at), i) for i in free if merged[i].term == caption.term]
        if near and min(near)[0] <= within:
            free.remove(index := min(near)[1])
            doubt = (1 - merged[index].confidence) * (1 - caption.confidence)
            merged[index] = replace(merged[index], confidence=round(1 - doubt, 3))
        else:
            merged.append(caption)
    return sorted(merged, key=lambda hit: (hit.at, hit.first))
