"""Clips of stories, with their words as subtitles."""

from hashlib import blake2s
from pathlib import Path
from tempfile import NamedTemporaryFile

from alertd.media import subtitles
from alertd.media.tape import FULL, Quality
from alertd.records.errors import InputError
from alertd.records.stories import Story
from alertd.store import media
from alertd.store.database import Database

LONGEST_CLIP = 1800.0  # seconds
SAVED, CACHED = "clips", "cache"  # folders in the state folder


def render(db: Database, story: Story, start: float, end: float, quality: Quality = FULL) -> tuple[bytes, str]:
    """The clip and its suffix. Times are those of the story's recording."""
    if not 0 <= start < end <= start + LONGEST_CLIP:
        raise InputError(f"a clip must end after it starts, and last at most {LONGEST_CLIP / 60:.0f} minutes")
    words = [word for word in story.content.words if start <= word.start < end]
    text = subtitles.render(words, "srt", start) if words and story.kind != "ticker" else ""
    return media.tape(db, story.recording, start, end).clip(start, end, text, quality)


def stored(db: Database, folder: str, story: Story, start: float, end: float, owner: str = "") -> Path:
    """The clip's file, made if it is not there yet. Those in SAVED outlive retention."""
    name = blake2s(
        repr((db.secret(), owner, story.id, round(start, 2), round(end, 2))).encode(), digest_size=12
    ).hexdigest()
    directory = db.state / folder
    if found := next(directory.glob(f"{name}.m*"), None):
        return found
    clip, suffix = render(db, story, start, end)
    directory.mkdir(exist_ok=True)
    with NamedTemporaryFile(dir=directory, suffix=".partial", delete=False) as partial:
        partial.write(clip)
    return Path(partial.name).replace(directory / f"{name}{suffix}")
