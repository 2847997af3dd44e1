import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alertd.archive.search import GONE, Search
from alertd.pipeline.desk import placed
from alertd.records.evidence import Word
from alertd.records.stories import Content, Segment
from alertd.store import stories
from alertd.store.database import Database
from alertd.store.stories import Scope
from tests.builders import Office, at, profile, words
from tests.test_matching import FINDS


def store(desk, said, language="en"):
    stories.add(
        desk.db, placed(desk.db, desk.recording(), Segment(0, 9, Content(language, words=tuple(said)))), desk.now
    )


def titles(db, query, scope=None):
    return [result.story.title for result in Search.of(db, query, scope or Scope()).results()]


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    with Database(tmp_path_factory.mktemp("varied")) as db:
        desk = Office(db, profile({"mentions": "x"}))
        for _, said, language in FINDS:
            store(desk, words(said), language)
        store(
            desk,
            [
                Word("high", 0, 1),
                Word("uh", 1, 2, 0.3),
                Word("seed", 2, 3, 0.5, (("speed", 0.5),)),
                *words("cases said", 3),
            ],
        )
        yield db


@pytest.mark.parametrize("term", [term for term, _, _ in FINDS])
def test_search_finds_what_the_matcher_does(varied, term):
    assert titles(varied, f'"{term}"')


TERMS = st.sampled_from(
    ['"high speed"', "COVID-19", "said", "cases", "two", "vaccin*", "US", "the", "line", "1000", "people", "policy*"]
)


@given(TERMS, st.sampled_from(["AND", "OR", "NEAR/0", "NEAR/2", "AND NOT"]), TERMS)
def test_the_index_proposes_every_story_that_matches(varied, left, operator, right):
    search = Search.of(varied, f"{left} {operator} {right}", Scope())
    everything = (stories.by_number(varied, number) for number in stories.numbers(varied))
    assert [r.story.id for r in search.results() if not r.caveat] == [
        story.id for story in everything if search.matcher.match(story, {})
    ]


def test_filters_and_paging(db):
    desk = Office(db, profile({"mentions": "x"}))
    for days, channel in ((2, "One"), (1, "Two"), (0, "One")):
        desk.air(f"rain {days}", channel, ago=days * 86_400)
    assert titles(db, "rain") == ["rain 0", "rain 1", "rain 2"]
    assert titles(db, "rain", Scope(["one"], until=at("2025-03-14 00:00"))) == ["rain 2"]
    search = Search.of(db, "rain", Scope())
    assert [result.story.title for result in search.results(next(search.results()).story.id)] == ["rain 1", "rain 2"]


def test_a_name_never_watched_is_checked_against_the_audio_or_said_not_to_be(archive):
    (checked,) = archive.lines("search", "Barkoo", "--json")
    assert (checked["hits"][0]["heard"], checked["note"]) == ("Barku", None)
    archive.rows("UPDATE recordings SET path = 'gone.mp4'")
    assert archive.lines("search", "Barkoo", "--json")[0]["note"] is None  # the check was kept
    assert archive.lines("search", "Azerbaijaan", "--json")[0]["note"] == GONE


def test_preview_says_why_and_sends_nothing(archive):
    archive.profile("new", {"name": "Work", "topics": "labour"}, {"mentions": "frost"})
    found = archive.lines("preview", "new", "--format", "json")
    assert [(row["interest"], row["why"].split(" (")[0]) for row in found] == [
        ("frost", "mentions frost"),
        ("Work", "about labour"),
    ]
    assert "weighed most" in archive.call("preview", "new").stdout
    assert archive.rows("SELECT count(*) FROM alerts WHERE profile = 'new'") == [(0,)]


def test_a_formula_stays_text_in_csv_and_a_report_counts_airings(home):
    home.profile("desk", {"mentions": "Baku"})
    (home.folder / "a.txt").write_text('=HYPERLINK("x") <b>in</b> Baku')
    home.lines("replay", "a.txt", "--json", "--channel", "+One", "--aired", "2025-03-14 10:00")
    for command in (["search", "Baku"], ["report", "desk", "--from", "2025-03-01", "--to", "2025-03-14"]):
        (row,) = csv.DictReader(io.StringIO(home.call(*command, "--format", "csv").stdout))
        assert (row["channel"], row["title"][:3]) == ("'+One", "'=H")
    page = home.call("report", "desk", "--from", "2025-03-01", "--to", "2025-03-14").stdout
    assert all(part in page for part in ("<b>1 story</b> in <b>1 airing</b>", "<svg", "Hours monitored", "&lt;b&gt;in"))
