"""How soon search and the pages answer from 10,000 hours of archive.

    python -m benchmarks.archive DATA WORK

The archive, kept in WORK, is 600,000 stories of a minute on 20 channels. Its 150-word texts come from
`radio-transcripts` and Wikipedia's events, and each is used about 37 times; one word in twelve is given a rival.
"""

import random
import sys
import time
from itertools import islice
from pathlib import Path
from statistics import median

import httpx
from msgspec.structs import replace

from alertd.archive.search import Search
from alertd.delivery.links import Links
from alertd.matching.quotes import alert_for
from alertd.records.evidence import Word
from alertd.records.stories import Content, Recording, Story
from alertd.store import alerts, index, recordings, stories
from alertd.store.database import Database
from alertd.store.stories import Scope
from benchmarks.data import rows
from benchmarks.rig.basics import eventually, is_listening
from benchmarks.rig.daemon import Home

STORIES, CHANNELS, WORDS, START = 600_000, 20, 150, 1_740_787_200
QUERIES = [
    "the", "Gaza", "Widodo", "Karikó", "Bandung", "Weissman",
    "Zelenski", "Zzyzx", '"high speed" NEAR/5 rail* AND NOT model',
    '"prime minister" AND (Japan OR India)',
    "vaccin*", "police NEAR/3 protest*", "covid-19", '"Joe Biden"', "Israel AND NOT Hamas", '"said the"',
]  # fmt: skip


def build(db: Database, data: Path) -> None:
    chance = random.Random(0)
    text = [
        word
        for name in ("radio-transcripts", "wikipedia-events")
        for row in rows(data / f"topic-corpora/{name}.jsonl.gz")
        for word in row["text"].split()
    ]
    contents = [
        Content(
            words=tuple(
                Word(
                    w,
                    0.4 * i,
                    0.4 * i + 0.3,
                    *((0.7, ((chance.choice(text), 0.25),)) if chance.random() < 1 / 12 else (1.0, ())),
                )
                for i, w in enumerate(text[at : at + WORDS])
            )
        )
        for at in range(0, len(text) - WORDS, WORDS)
    ]
    chance.shuffle(contents)
    db.run("PRAGMA synchronous = OFF; PRAGMA cache_size = -500000")
    with db.write():
        channels = [
            recordings.add(db, Recording(str(n), "live", f"Channel {n}", "", aired=START), START)
            for n in range(CHANNELS)
        ]
        originals = []
        for count in range(STORIES):
            minute, channel = divmod(count, CHANNELS)
            if count < len(contents):
                title = " ".join(word.text for word in contents[count].words[:10])
                number = stories.add(
                    db,
                    Story(
                        f"{count:016}",
                        channels[channel],
                        60 * minute,
                        60 * minute + 60,
                        contents[count],
                        "story",
                        title,
                        "",
                        START + 60 * minute,
                    ),
                    START,
                )
                originals.append((number, *index.keys(contents[count])))
                continue
            (old, best, other), number = chance.choice(originals), stories.number_at(START + 60 * minute) + channel
            columns = "?, ?, ?, ?4, ?4 + 60, kind, title, extract, ?5, NULL, topics"
            db.run(
                f"INSERT INTO stories SELECT {columns} FROM stories WHERE number = ?6",
                number,
                f"{count:016}",
                channels[channel].id,
                60 * minute,
                START + 60 * minute,
                old,
            )
            db.run("INSERT INTO contents SELECT ?, content FROM contents WHERE story = ?", number, old)
            db.run(
                "INSERT INTO story_index (rowid, best, other, channel) VALUES (?, ?, ?, ?)",
                number,
                best,
                other,
                index.channel_key(f"Channel {channel}"),
            )
        for result in islice(Search.of(db, "Israel", Scope()).results(), 5000):
            alerts.save(db, alert_for(result.story, replace(result.alerts[0].match, profile="desk")), START)


def main(data: Path, work: Path) -> None:
    with Home(work, operator="desk@example.org") as home, Database(home.state) as db:
        if not db.value("SELECT count(*) FROM recordings"):
            build(db, data)
        home.profile("desk", {"mentions": "Israel"})
        next(Search.of(db, "London", Scope()).results())  # loads the parser and the word list
        for query in QUERIES:
            began, found = time.perf_counter(), list(islice(Search.of(db, query, Scope()).results(), 20))
            print(f"search {query}: {len(found)} in {1000 * (time.perf_counter() - began):.0f} ms")
        began = time.perf_counter()
        home.call("search", "Gaza", "--no-audio")
        print(f"the whole command, with Python's start: {time.perf_counter() - began:.2f} s")
        home.start("web")
        eventually(lambda: is_listening(int(home.url.rpartition(":")[2])))
        token = Links(db.secret(), None).sign("session", time.time(), "desk", "desk@example.org")
        pages = [
            "/",
            f"/stories/{300_000:016}",
            "/day?channel=Channel 3&day=2025-03-10",
            "/day",
            "/status",
            "/api/alerts",
            "/search?q=Gaza&channel=Channel 3",
        ]
        with httpx.Client(base_url=home.url, headers={"Authorization": f"Bearer {token}"}) as reader:
            for page in [*pages, *(f"/search?q={query}" for query in QUERIES)]:
                times = [reader.get(page).raise_for_status().elapsed.total_seconds() for _ in range(3)]
                print(f"{page}: {1000 * median(times):.0f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).absolute())
