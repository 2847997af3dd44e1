"""Files plain texts, each as a recording with one story."""

from collections.abc import Sequence

from alertd.pipeline.desk import Desk, placed
from alertd.records.alerts import Outcome
from alertd.records.stories import Content, Recording, Segment
from alertd.store import recordings
from alertd.store.database import Database
from alertd.stories.summary import shorten, summarise


def file_texts(db: Database, desk: Desk, texts: Sequence[tuple[Recording, str, Content]]) -> list[Outcome]:
    """Each is a stored recording, a title if it has one, and its content. They commit together."""
    segments = []
    for _, title, content in texts:
        lead, extract = summarise(content)
        segments.append(Segment(0.0, 0.0, content, "story", shorten(title, 120) or lead, extract))
    judged = [desk.judge(placed(db, text[0], segment)) for text, segment in zip(texts, segments, strict=True)]
    with db.write():
        for recording, _, _ in texts:
            recordings.advance(db, recording.id, 0, 0, None)
        return [desk.file(db, segment, outcome) for segment, outcome in zip(segments, judged, strict=True)]
