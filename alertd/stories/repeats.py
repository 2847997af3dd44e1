"""Finds the earlier airing that a story repeats, by its sound and its wording."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from zlib import crc32

from rapidfuzz import fuzz

from alertd.records.evidence import Word
from alertd.records.stories import Content, Segment, Story
from alertd.records.units import DAY
from alertd.store import prints, stories
from alertd.store.database import Database
from alertd.text.language import zipf
from alertd.text.normalise import compounds, pieces
from alertd.text.sound import letters, sound_key

MEMORY = 7 * DAY  # seconds
_SHINGLE, _SHORT, _MOST = 4, 40, 3000  # words
_SAME_SOUND = 0.06  # the share of prints that survive a low bit rate is several times this; other audio shares none
_DENIALS = frozenset(["not", "no", "never", "nicht", "kein", "keine", "pas", "nao"])


def _keys(words: Sequence[Word]) -> list[str]:
    return [letters(word.text) or word.text for word in words]


def sound_hashes(segment: Segment) -> set[int]:
    return {value for _, value in segment.prints if value % 2}


def wording_hashes(content: Content) -> set[int]:
    """A fixed sample of the runs of four words; for a short text, all. They lie above every hash of sound."""
    keys = _keys(content.words[:_MOST])
    values = {
        crc32(" ".join(keys[start : start + _SHINGLE]).encode()) for start in range(max(1, len(keys) - _SHINGLE + 1))
    }
    return {value | 1 << 32 for value in values if keys and (len(keys) < _SHORT or value % 4 == 0)}


def _figures(words: Sequence[Word], language: str) -> set[str]:
    parts = [piece for word in words for piece in pieces(word.text, language)]
    found = [*parts, *(piece for _, _, piece in compounds(parts, language))]
    return {piece.plain for piece in found if piece.plain[0].isdigit()} | {part.number for part in parts if part.number}


def _adds_facts(new: Sequence[Word], old: Sequence[Word], language: str, *, same_sound: bool) -> bool:
    """What the recogniser merely heard differently is not new. In the same sound, nearly all differences are that."""
    known = _figures([*old, *(Word(text, 0, 0) for word in old for text, _ in word.rivals)], language)
    changed = novel = 0
    for action, first, stop, start, end in SequenceMatcher(None, _keys(old), _keys(new), autojunk=False).get_opcodes():
        if action not in ("replace", "insert"):
            continue
        sure = [word for word in new[start:end] if word.confidence > 0.9]
        if fuzz.ratio(sound_key("".join(_keys(old[first:stop]))), sound_key("".join(_keys(new[start:end])))) < 70:
            changed += end - start
            novel += sum(zipf(key, language) < 5.3 or key in _DENIALS for key in _keys(sure))
            if (end - start) - (stop - first) >= 8:
                return True
        if (
            _figures(sure, language)
            and not _figures(new[max(0, start - 3) : end + 3], language) & _figures(sure, language) <= known
        ):
            return True
    return changed > 0.2 * len(new) or novel > (1 + 0.03 * len(new) if same_sound else 0)


def original(db: Database, segment: Segment, time: float) -> Story | None:
    """The story that this one repeats. Since boundaries may differ between airings, several may cover it together."""
    words, sound = segment.content.words, sound_hashes(segment)
    if not 0 < len(words) <= _MOST:
        return None
    period = time - MEMORY, time + MEMORY
    wording = wording_hashes(segment.content)
    by_sound = dict(prints.sharing(db, sound, *period))
    same_sound = max(by_sound.values(), default=0) >= max(2, _SAME_SOUND * len(sound))
    shared = prints.sharing(db, wording, *period)
    if sum(count for _, count in shared) < (0.2 if same_sound else 0.5) * len(wording):
        return None
    earlier = [story for number, _ in shared if (story := stories.by_number(db, number))]
    earlier = [story for story in earlier if (story.kind == "ticker") == (segment.kind == "ticker")]
    for best in earlier[:3]:
        beside = sorted((s for s in earlier if s.recording.id == best.recording.id), key=lambda story: story.start)
        old = [word for story in beside for word in story.content.words[:_MOST]]
        if not _adds_facts(words, old, segment.content.language, same_sound=same_sound):
            return best
    return None
