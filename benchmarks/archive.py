"""Large archives, and how soon search and the pages answer from them.

An archive is stories of a minute on 20 channels. Its 150-word texts come from `radio-transcripts` and Wikipedia's
events, and in 10,000 hours each is used about 37 times; one word in twelve is given a rival.
"""

import random
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import median
from timeit import repeat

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
from benchmarks.inputs import Inputs
from benchmarks.rig.basics import eventually, is_listening
from benchmarks.rig.daemon import Home

CHANNELS, WORDS, START = 20, 150, 1_740_787_200
QUERIES = [
    "the", "Gaza", "Widodo", "Karikó", "Bandung", "Weissman",
    "Zelenski", "Zzyzx", '"high speed" NEAR/5 rail* AND NOT model',
    '"prime minister" AND (Japan OR India)',
    "vaccin*", "police NEAR/3 protest*", "covid-19", '"Joe Biden"', "Israel AND NOT Hamas", '"said the"',
]  # fmt: skip


def _build(db: Database, data: Path, hours: int) -> None:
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
        for count in range(60 * hours):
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


def built(inputs: Inputs, hours: int) -> Home:
    home = Home(inputs.work / f"archive-{hours}", operator="desk@example.org")
    home.profile("desk", {"mentions": "Israel"})
    with Database(home.state) as db:
        if not db.value("SELECT count(*) FROM recordings"):
            _build(db, inputs.data, hours)
    return home


def _range(times: Sequence[float]) -> str:
    return f"{1000 * min(times):.0f} to {1000 * max(times):.0f} ms"


def time_answers(home: Home, hours: int) -> None:
    """Without the audio check. Each figure is the median of three."""
    with Database(home.state) as db:
        token = Links(db.secret(), None).sign("session", time.time(), "desk", "desk@example.org")

        def search(query: str) -> float:
            return median(repeat(lambda: [*islice(Search.of(db, query, Scope()).results(), 20)], number=1, repeat=3))

        print(f"the first 20 results in {hours} hours: {_range([*map(search, QUERIES)])}")
    home.start("web")
    eventually(lambda: is_listening(home.port))
    others = [
        "/",
        f"/stories/{30 * hours:016}",
        "/day?channel=Channel 3&day=2025-03-02",
        "/day",
        "/status",
        "/api/alerts",
    ]
    searches = ["/search?q=Gaza&channel=Channel 3", *(f"/search?q={query}" for query in QUERIES)]
    with httpx.Client(base_url=home.url, headers={"Authorization": f"Bearer {token}"}) as reader:

        def fetch(page: str) -> float:
            return median(reader.get(page).raise_for_status().elapsed.total_seconds() for _ in range(3))

        print(f"the search page: {_range([*map(fetch, searches)])}; the others: {_range([*map(fetch, others)])}")
