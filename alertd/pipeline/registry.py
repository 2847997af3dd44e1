"""Gives a file or a text its recording in the archive: the same one every time."""

from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from alertd.ingest.files import SUBTITLES, Placement, digest, printable
from alertd.records.stories import Recording
from alertd.store import prints, recordings, stories
from alertd.store.database import Database
from alertd.stories import repeats


def _hash(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="surrogateescape")).hexdigest()[:32]


def _move(db: Database, old: Recording, new: Recording, now: float) -> None:
    """Stories are filed by date and channel."""
    recordings.update(db, new)
    if (old.channel, old.aired) != (new.channel, new.aired):
        for story in stories.of_recording(db, new.id):
            stories.remove(db, story.id)
            number = stories.add(db, replace(story, aired=new.aired and new.aired + story.start), now)
            prints.add(db, number, repeats.wording_hashes(story.content))


def _register(db: Database, new: Recording, place: Placement, now: float, known: Recording | None) -> Recording:
    if known is None:
        new = replace(new, channel=place.channel or new.channel, aired=place.aired, language=place.language)
        return recordings.add(db, new, now)
    place = place.over(Placement(known.channel, known.aired, known.language))
    updated = replace(
        known, source=new.source, path=new.path, channel=place.channel, aired=place.aired, language=place.language
    )
    if updated != known:
        _move(db, known, updated, now)
    return updated


def register_file(
    db: Database, path: Path, place: Placement, now: float, *, monitored: bool = False, source: str = ""
) -> Recording:
    """A file that has moved is still the same recording; a copy beside the original is another airing."""
    content, location = digest(path), str(path.resolve())
    new = Recording(
        _hash(location, content),
        "text" if path.suffix.lower() in SUBTITLES else "file",
        printable(path.stem),
        source or printable(path),
        location,
        digest=content,
        monitored=monitored,
    )
    with db.write():
        twins = recordings.by_digest(db, content)
        moved = (twin for twin in twins if not twin.monitored and not monitored and not Path(twin.path).exists())
        known = next((twin for twin in twins if twin.path == location), None) or next(moved, None)
        if known is None and recordings.by_key(db, new.key):  # an earlier copy here has since moved
            new = replace(new, key=_hash(new.key, str(now)))
        return _register(db, new, place, now, known)


def register_text(
    db: Database,
    source: str,
    text: str,
    channel: str,
    place: Placement,
    now: float,
    *,
    identity: str = "",
    monitored: bool = False,
) -> Recording:
    new = Recording(_hash(identity or source, text), "text", channel, source, monitored=monitored)
    with db.write():
        return _register(db, new, place, now, recordings.by_key(db, new.key))
