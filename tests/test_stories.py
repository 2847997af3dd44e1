import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from alertd.evaluation import labels
from alertd.evaluation.stories import Counts, Trace, evidence_of
from alertd.inference.trained import shipped_logistic
from alertd.records.errors import InputError
from alertd.records.evidence import Block, Cue, Reading, Word
from alertd.store.database import pack, unpack
from alertd.stories.captions import Captions
from alertd.stories.screen import Screen, merged
from alertd.stories.ticker import Ticker
from alertd.stories.tracker import LONGEST_STORY, Tracker
from alertd.text.captions import unrolled
from alertd.text.words import text_of
from alertd.video import screen
from alertd.video.ocr import Ocr, model_folder
from alertd.video.scenes import EFFECTS, STREAMS, SceneModel
from benchmarks.composer import pictures
from tests.builders import EXAMPLE, words

MODEL = shipped_logistic("boundaries.json")
TRUTH = [label.start for label in labels.segments(EXAMPLE)[1:]]


@pytest.fixture(scope="module")
def evidence(engine):
    return list(evidence_of(engine, EXAMPLE))


def starts(evidence):
    return [segment.start for segment in Trace.of(evidence, MODEL).segments if segment.kind == "story"][1:]


def timed(engine, *sentences, step=5):
    jobs = [
        engine.analyse(
            Block(n * step * 16_000, (n + 1) * step * 16_000, cues=(Cue(n * step, (n + 1) * step - 0.3, text),)),
            None,
            (),
        )
        for n, text in enumerate(sentences)
    ]
    return [job.result() for job in jobs]


@settings(max_examples=10)
@given(restarts=st.sets(st.integers(0, 9)))
def test_stories_do_not_depend_on_restarts(evidence, restarts):
    tracker, segments = Tracker(), []
    for number, block in enumerate(evidence):
        segments += tracker.feed(block, MODEL)
        tracker = unpack(pack(tracker), Tracker) if number in restarts else tracker
    assert segments + tracker.flush(MODEL) == Trace.of(evidence, MODEL).segments


def test_every_word_is_in_exactly_one_story(evidence):
    stories = [segment for segment in Trace.of(evidence, MODEL).segments if segment.kind != "ticker"]
    kept = [word for story in stories for word in story.content.words]
    assert len(set(kept)) == len(kept) >= sum(len(block.words) for block in evidence) - 3
    assert [story.start for story in stories[1:]] == [story.end for story in stories[:-1]]


def test_sound_alone_finds_the_boundaries_and_unrelated_pictures_do_not_spoil_that(evidence):
    heard = [replace(block, frames=None, readings=()) for block in evidence]
    assert Counts.of(starts(heard), TRUTH).right == 3
    added = []
    for shift in range(1, len(evidence)):  # the pictures of another moment
        others = [evidence[(number + shift) % len(evidence)] for number in range(len(evidence))]

        def moved(block, other):
            scale = (block.end - block.start) / (other.end - other.start)
            place = lambda time: block.start + (time - other.start) * scale  # noqa: E731
            return replace(
                block,
                frames=replace(
                    other.frames,
                    times=tuple(map(place, other.frames.times)),
                    looks=tuple((place(t), v) for t, v in other.frames.looks),
                ),
            )

        found = set(starts(map(moved, heard, others, strict=True)))
        assert found >= set(starts(heard))
        added += found - set(starts(heard))
    assert len(added) <= 1  # one shift puts a story's first shot on a change of speaker, just as at a true boundary


def test_edit_effects_are_found_to_the_frame(evidence):
    found = [scene.start for scene in Trace.of(evidence, MODEL).scenes if scene.name in EFFECTS]
    cuts = [label.start for label in labels.read(EXAMPLE.with_suffix(".scenes.txt")) if label.name in ("cut", "window")]
    assert Counts.of(found, cuts, 0.08).right == len(cuts)


def test_a_class_without_frames_leaves_the_scene_model_valid():
    frames = np.random.default_rng(0).normal(size=(200, len(STREAMS)))
    model = SceneModel.fit([("report", frames), ("cut", frames[:1])], [("report", "cut", "report", False)])
    assert all(
        np.isfinite(values).all() for values in (model.means, model.variances, model.transitions, model.topic_starts)
    )
    assert {model.names[state] for state in model.decode(frames, None)} <= set(model.names)


def test_a_story_that_never_ends_is_closed_and_the_state_stays_small(engine):
    (block,), tracker, segments, sizes = (
        timed(engine, "The council talked about the new bridge again."),
        Tracker(),
        [],
        [],
    )
    for start in range(0, 3000, 5):
        said = tuple(replace(word, start=word.start + start, end=word.end + start) for word in block.words)
        segments += tracker.feed(replace(block, start=start, end=start + 5, words=said), MODEL)
        sizes.append(len(tracker.sentences))
    assert [round(segment.end - segment.start) for segment in segments] == [pytest.approx(LONGEST_STORY, abs=6)] * 4
    assert max(sizes[300:]) == max(sizes[:300])


def test_an_advert_is_marked_and_the_news_around_it_is_not(engine):
    news = [
        "Police said that two men were arrested after the robbery.",
        "Officers told us that the stolen van was found on Monday.",
        "The men are due in court tomorrow.",
        "Detectives said that they expect more arrests.",
        "Stay with us, we'll be right back.",
    ]
    advert = [
        "Is your mattress keeping you awake?",
        "Try the new Dreamcloud and save fifty percent!",
        "Call now for your free pillow.",
        "Visit dreamcloud.com and order your mattress today!",
        "Terms apply, so get your offer now!",
    ]
    more = [
        ">>> Welcome back.",
        "The government said that schools will offer free meals from September.",
        "Ministers told parliament that pupils learn better after lunch.",
        "Teachers said that the plan was overdue.",
    ]
    assert [(s.kind, round(s.start)) for s in Trace.of(timed(engine, *news, *advert, *more), MODEL).segments] == [
        ("story", 0),
        ("advert", pytest.approx(23, abs=3)),
        ("story", 50),
    ]


def test_roll_up_lines_are_not_doubled_but_a_line_said_twice_later_is_kept():
    screens = ["THE QUICK", "THE QUICK\nBROWN FO", "THE QUICK\nBROWN FOX\nJUMPS", "JUMPS\nOVER"]
    cues = [Cue(n, n + 1, text) for n, text in enumerate(screens)] + [Cue(9, 10, "OVER")]
    assert " ".join(cue.text for cue in unrolled(cues)).replace("FO ", "") == "THE QUICK BROWN FOX JUMPS OVER OVER"


def test_late_captions_are_moved_to_the_speech():
    captions, speech = Captions(), words("talks went on in Pakou until late on Monday", 10)
    captions.feed((Word(">>> TALKS", 17, 17.3), *words("WENT ON IN BAKU UNTIL LATE", 17.4)), speech)
    assert captions.words[4].start == pytest.approx(speech[4].start, abs=0.1)
    assert captions.cues(9.5, 10) == {"story_mark": 1.0}


def test_readings_merge_into_posteriors_and_alternatives():
    readings = [(Word("TALKS", 0, 0), Word(name, 0, 0, 0.9)) for name in ("HAFTAR", "HAFTAB", "HAFTAR")]
    assert merged(readings)[1] == Word("HAFTAR", 0, 0, 0.6, (("HAFTAB", 0.3),))


def test_headline_strap_and_furniture_are_told_apart():
    lines = [(0, 30, (0.03, 0.03, 0.15, 0.08), "NEWS24"), (0, 30, (0.8, 0.9, 0.9, 0.95), "15:42 GMT"),
    (2, 9, (0.1, 0.8, 0.8, 0.86), "FLOODS CLOSE MAIN ROAD"),
             (12, 18, (0.1, 0.75, 0.4, 0.81), "Ingrid Halvorsen"),
             (12, 18, (0.1, 0.81, 0.5, 0.85), "Mayor of the lower town")]  # fmt: skip
    log = Screen()
    log.feed([Reading(start, end, box, words(text)) for start, end, box, text in lines])
    assert [line.role for line in log.between(0, 30, 30, "en")] == ["headline", "strap", "strap"]


@given(st.integers(2, 6))
def test_a_ticker_gives_each_item_once_until_it_changes(step):
    items = ["ferry times change on monday", "storm closes 3 northern schools", "zoo welcomes twin otters"]
    run = (" • ".join(items * 4 + [items[1].replace("3", "7")]) + " •").split()[2:]
    ticker, found = Ticker(), []
    for now in range(0, len(run), step):
        found += ticker.feed(
            [Reading(now, now, (0, 0.9, 1, 1), tuple(Word(text, now, now) for text in run[now : now + 10]), True)], now
        )
    found += ticker.feed([], float("inf"))
    assert sorted(map(text_of, found)) == sorted([*items, items[1].replace("3", "7")])


@pytest.fixture(scope="module")
def ocr():
    return Ocr(model_folder())


@pytest.mark.parametrize(("first", "row"), [(0, 270), (3, 270), (8, 40), (13, 300)])
def test_a_headline_shown_for_three_seconds_is_read_with_its_accents(ocr, first, row):
    random, text = np.random.default_rng(first), "Müller élu à São Paulo"
    shot, frames = pictures.camera(pictures.drawn_scene(random), random, 1), []
    for number in range(20):
        picture = shot(number / 2).copy()
        if first <= number < first + 6:
            pictures.paste(picture, pictures.lettering(text, 18, (255, 255, 255), (20, 40, 120)), 40, row)
        frames.append(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))
    found = [(r.start, r.end) for r in screen.read(ocr, [n / 2 for n in range(20)], frames) if text_of(r.words) == text]
    assert found == [(first / 2, first / 2 + 3)]


def test_label_files_as_audacity_and_spreadsheets_write_them(tmp_path):
    (tmp_path / "a.labels.txt").write_text(
        '\ufeff0,000000\t44,300000\tStory: One\r\n\\\t100\t200\r\n\r\n"44.3";"1:00";ADVERT\r\n'
    )
    assert labels.segments(tmp_path / "a.mp3") == [labels.Label(0, 44.3, "story"), labels.Label(44.3, 60, "advert")]
    for line in ("ten\t20", "55\t1 074,0"):
        (tmp_path / "a.labels.txt").write_text(f"0\t1\tstory\n{line}\tstory\n")
        with pytest.raises(InputError, match=r"a\.labels\.txt:2"):
            labels.segments(tmp_path / "a.mp3")
