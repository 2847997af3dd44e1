"""After a reconnection a server often sends its last half minute again. These words were heard already."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from alertd.records.evidence import Word
from alertd.text.sound import letters

REMEMBERED = 250  # words
LONGEST_ECHO = 75.0  # seconds
_RUN = 3  # words


def remember(heard: Sequence[str], words: Sequence[Word]) -> list[str]:
    return [*heard, *(letters(word.text) for word in words)][-REMEMBERED:]


def echoed(heard: Sequence[str], words: Sequence[Word]) -> int:
    """How many of a block's first words repeat what the connection before gave."""
    matcher = SequenceMatcher(None, heard, [letters(word.text) for word in words], autojunk=False)
    runs = [run for run in matcher.get_matching_blocks() if run.size >= _RUN]
    reach = runs[-1].b + runs[-1].size if runs else 0
    return reach if sum(run.size for run in runs) >= 0.6 * reach else 0
