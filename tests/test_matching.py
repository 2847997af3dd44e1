import pytest
from hypothesis import given
from hypothesis import strategies as st

from alertd.matching.advice import short_forms
from alertd.matching.interests import Matcher
from alertd.matching.quotes import quotes
from alertd.records.evidence import NameCheck, ScreenLine, Word
from alertd.text.query import QueryError, is_positive, parse
from tests.builders import matches, profile, story, words

FINDS = [
    ("COVID-19", "against COVID nineteen.", "en"),
    ("covid nineteen", "COVID-19 cases", "en"), ("U.S.", "the US said", "en"),
    ("US", "the U.S. said", "en"), ("FTX", "the F T X trial", "en"),
    ("Müller", "Robert Mueller", "en"), ("Mueller", "Herr Müller", "de"),
    ("Klima*", "mehr Klimaschutz", "de"), ("St. Petersburg", "in Saint Petersburg", "en"),
    ("Saint Louis", "St. Louis", "en"),
    ("Armenia", "Armenia’s envoy", "en"), ("high speed", "a high-speed line", "en"), ("email", "an e-mail", "en"),
    ("vaccine", "two vaccines", "en"), ("Vaccine", "two vaccines", "en"),
    ("policy", "their policies", "en"), ("strike", "striking", "en"),
    ("Houthi", "the Houthis", "en"), ("Nobel Prize", "two Nobel Prizes", "en"), ("Impfung", "die Impfungen", "de"),
    ("Merkel", "Merkels Rede", "de"), ("Union européenne", "l'Union europeenne", "fr"),
    ("eleição", "as eleições", "pt"),
    ("2023", "in twenty twenty three", "en"), ("1,000", "one thousand people", "en"),
    ("AT&T", "AT and T", "en"), ("C++", "in C++,", "en"),
    ("o'brien", "Mr O’Brien", "en"),
]  # fmt: skip
MISSES = [
    ("U.S.", "they told us"), ("WHO", "Who said so"), ("Gates", "at the gate"),
    ("Manning", "the man"), ("Williams", "Prince William"),
    ("William", "Serena Williams"), ("Bush", "in the bushes"),
    ("university", "the universe"), ("Iran", "I ran"), ("C++", "vitamin C"),
    ("CRAN", "he ran"), ("Bolsa", "Bolsonaro"), ("high speed", "speed was high"),
]  # fmt: skip


@pytest.mark.parametrize(("term", "said", "language"), FINDS)
def test_a_term_finds(term, said, language):
    assert matches({"mentions": [term]}, said, language)


@pytest.mark.parametrize(("term", "said"), MISSES)
def test_a_term_does_not_find(term, said):
    assert not matches({"mentions": [term]}, said)


@pytest.mark.parametrize(
    ("query", "holds"),
    [
        ('"high speed" NEAR/5 rail* AND NOT model', True),
        ("“high speed” railway", True), ("railway AND NOT Jakarta", False),
        ("Jakarta NEAR/2 speed", False), ("Jakarta near/6 speed", True),
        ("(bus OR railway) and (Oslo or Jakarta)", True),
        ("bus OR railway AND Oslo", False), ("railway NOT (Oslo NEAR Jakarta)", True),
        ("railway NEAR/0 railway", False),
    ],
)  # fmt: skip
def test_queries(query, holds):
    assert bool(matches({"query": query}, "The high speed railway now runs from Jakarta.")) is holds


@pytest.mark.parametrize(
    ("query", "place"),
    [("rail AND", 9), ('a "high speed', 3), ("a OR OR b", 6), ("a NEAR/x b", 3), ("r*il", 1), ("NOT a", 1)],
)
def test_a_syntax_error_points_at_its_place(query, place):
    with pytest.raises(QueryError, match=f"at character {place}:"):
        parse(query)


def test_a_query_that_is_too_deep_is_refused():
    with pytest.raises(QueryError, match="levels deep"):
        parse("a " + "NOT " * 2000 + "b")


@given(
    st.lists(
        st.sampled_from(["rail", "ü*", '"', "(", ")", "AND", "OR", "NOT", "NEAR/3", "NEAR", "*", "-", "“", "19"]),
        max_size=9,
    ).map(" ".join)
)
def test_any_query_parses_or_gets_a_message(query):
    try:
        assert is_positive(parse(query))
    except QueryError as error:
        assert "^" in str(error)
    else:
        assert len(matches({"query": query}, "rail über 19")) <= 1


def test_a_phrase_runs_through_rivals_and_past_a_doubtful_word():
    said = [Word("Joko", 0, 1), Word("uh", 1, 2, 0.3), Word("Wododo", 2, 3, 0.6, (("Widodo", 0.3),))]
    (match,) = matches({"mentions": "Joko Widodo"}, said)
    assert (match.hits[0].term, match.hits[0].heard) == ("Joko Widodo", "Joko uh Wododo")


def test_sensitivity_sets_how_sure_a_hit_must_be():
    def found(confidence):
        checks = (NameCheck("Baku", "Pakou", 0.4, 0.7, confidence),)
        return [
            s
            for s in ("low", "normal", "high")
            if matches({"mentions": "Baku", "sensitivity": s}, "in Pakou", checks=checks)
        ]

    assert [found(0.9), found(0.5), found(0.2)] == [["low", "normal", "high"], ["normal", "high"], ["high"]]


def test_a_doubtful_word_never_drops_a_story():
    said = [Word("railway", 0, 1), Word("modal", 1, 2, 0.6, (("model", 0.4),))]
    assert matches({"query": "railway NOT model"}, said)
    assert matches({"mentions": "railway", "exclude": "model"}, said)


def test_exclude_ignore_sounds_like_and_channels():
    interest = {"mentions": "Bandung", "exclude": "football", "ignore": "Bandung Tours"}
    assert not matches(interest, "Football in Bandung. Sponsored by Bandung Tours.")
    assert len(matches(interest, "Football in Bandung. Rain in Bandung.")[0].hits) == 1
    assert not matches({"query": "court", "exclude": "football"}, "The court met. Football is next.")
    assert matches({"mentions": "Siobhan", "sounds_like": "Shivawn"}, "said Shivawn")[0].hits[0].term == "Siobhan"
    assert not matches({"mentions": "rain", "channels": "Two"}, "rain")


def test_a_word_both_heard_and_captioned_is_one_surer_hit():
    said = [Word("flood", 0, 1, 0.5)]
    (alone,), (both,) = (
        matches({"mentions": "flood"}, said),
        matches({"mentions": "flood"}, said, captions=(Word("FLOOD", 1, 2, 0.9),)),
    )
    assert len(both.hits) == 1
    assert both.score > max(alone.score, 0.9)


def test_screen_text_matches_also_without_its_spaces_and_can_be_left_out():
    screen = (ScreenLine(0, 5, "headline", words("TRIPOLI OPENTOTALKSWITHHAFTAR")),)
    assert matches({"query": 'Haftar "open to talks"'}, "", screen=screen)[0].hits[0].via == "screen"
    assert not matches({"mentions": "Tripoli", "via": "speech"}, "", screen=screen)


def test_an_advert_is_held_back_unless_asked_for():
    matcher = Matcher([profile({"name": "a", "mentions": "cars"}, {"name": "b", "mentions": "cars", "adverts": True})])
    assert [match.held_back for match in matcher.match(story("Buy cars", kind="advert"), {})] == ["advert", None]


def test_a_quote_is_the_sentence_with_its_hits_marked():
    said = story("First things first. The envoy flew to Baku and then on to Paris for more talks today. Last.")
    (quote,) = quotes(said.content, Matcher([profile({"mentions": "Baku"})]).match(said, {})[0].hits)
    assert quote.parts == (
        ("The envoy flew to", False),
        ("Baku", True),
        ("and then on to Paris for more talks today.", False),
    )


def test_short_forms_are_suggested():
    advice = " ".join(
        short_forms(profile({"mentions": ["Joko Widodo", "World Health Organization", "Acme Inc."]}).interests[0])
    )
    assert all(f'only "{short}"' in advice for short in ("Widodo", "WHO", "Acme"))
