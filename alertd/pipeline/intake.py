"""Takes in what is new in a watched folder or a feed."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from zoneinfo import ZoneInfo

from alertd.config.settings import Channel
from alertd.ingest import feeds
from alertd.ingest.blocks import FileSource
from alertd.ingest.capture import media_folder
from alertd.ingest.files import TEXTS, Placement, Placer, printable, readable
from alertd.ingest.web import Fetcher, Forbidden
from alertd.pipeline.desk import Desk
from alertd.pipeline.engine import Engine
from alertd.pipeline.registry import register_file, register_text
from alertd.pipeline.texts import file_texts
from alertd.records.errors import InputError
from alertd.store import media, recordings
from alertd.store.database import Database

log = logging.getLogger(__name__)
SETTLE = 10.0  # seconds for which a dropped file must stay unchanged


@dataclass
class Folder:
    channel: Channel
    zone: ZoneInfo
    _watching: dict[str, float] = field(default_factory=dict)  # since when each version of a file has been there

    def poll(self, db: Database, now: float, report: Callable[[str, str], None]) -> None:
        """The files are left where they are. The daemon's analysis picks up what this registers."""
        folder, watching = self.channel.folder or Path(), {}
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder")
        for path in (path for path in readable(folder) if path.suffix.lower() not in TEXTS):
            status = path.stat()
            item = f"{printable(path)} {status.st_size} {status.st_mtime_ns}"
            if status.st_size and not recordings.is_seen(db, self.channel.name, item):
                watching[item] = self._watching.get(item, now)
                if now - watching[item] >= SETTLE:
                    try:
                        register_file(db, path, self._place(path, min(now, status.st_mtime)), now, monitored=True)
                    except (InputError, PermissionError) as error:
                        report(f"A file of {self.channel.name} could not be read", f"{printable(path)}: {error}")
                    recordings.mark_seen(db, self.channel.name, item)
        self._watching = watching

    def _place(self, path: Path, written: float) -> Placement:
        """Without a date in its name, a recording is taken to have ended when its file was last written."""
        channel, length = self.channel, FileSource(path, self.channel.preference, trusted=False).duration
        try:
            aired = Placer(channel.timezone or self.zone, pattern=channel.name_pattern)(path).aired
        except InputError as error:
            log.warning("%s: %s", path, error)
            aired = None
        return Placement(channel.name, aired or written - (length or 0), channel.language)


@dataclass
class Feed:
    channel: Channel
    engine: Engine
    desk: Callable[[], Desk]

    def poll(self, db: Database, now: float, report: Callable[[str, str], None]) -> None:
        """What a feed holds when it is first read is its back catalogue, and is passed over."""
        name, fetcher = self.channel.name, Fetcher(self.channel.feed or "", self.channel.ca_file)
        fact = f"feed {name} {fetcher.home}"
        known = db.fact(fact)
        items, validators = feeds.poll(fetcher, json.loads(known or "{}"))
        failure = None
        for item in (item for item in items if not recordings.is_seen(db, name, item.key)):
            try:
                if known:
                    self._take(db, fetcher, item, now)
            except Forbidden as error:
                report(f"An episode of {name} was not downloaded", f"{item.title}: {error}")
            except InputError as error:  # the other items need not wait for it
                failure = error
                continue
            recordings.mark_seen(db, name, item.key)
        if failure:
            raise failure
        db.set_fact(fact, json.dumps(validators))

    def _take(self, db: Database, fetcher: Fetcher, item: feeds.Item, now: float) -> None:
        channel = self.channel
        place = Placement(channel.name, min(item.published or now, now), channel.language)
        if item.text:
            recording = register_text(
                db, item.link, "", channel.name, place, now, identity=channel.name + item.key, monitored=True
            )
            if not recordings.progress(db, recording.id).finished:
                file_texts(
                    db,
                    self.desk(),
                    [(recording, item.title, self.engine.read([item.text], channel.language).result()[0])],
                )
        name = f"{media_folder(channel.name)}/{item.key}.episode"
        if item.enclosure and not media.is_known(db, name):
            path = db.state / name
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with fetcher.get(item.enclosure, channel.largest_enclosure, {}) as (_, body), path.open("wb") as file:
                    file.writelines(body)
                media.add_whole(db, name, register_file(db, path, place, now, monitored=True, source=item.link).id, now)
            except InputError, OSError:
                path.unlink(missing_ok=True)
                raise
