import json
import pickle
import re

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML
from scipy import sparse
from sklearn.metrics.pairwise import additive_chi2_kernel

from alertd.inference import files
from alertd.matching.interests import Matcher
from alertd.matching.subjects import TopicJudge, classifiers
from alertd.pipeline import subjects
from alertd.records.errors import InputError
from alertd.records.evidence import Word
from alertd.text.words import written
from alertd.topics import mmi, svm
from alertd.topics.classifier import TRAINERS, Classifier
from alertd.topics.documents import SCREEN, Bag, Document
from alertd.topics.method import matrix
from alertd.topics.tfidf import Background
from alertd.topics.word_hmm import log_ratios
from tests.builders import ROOT, profile, story

TEXTS = {
    topic: texts
    for topic, texts in YAML(typ="safe").load(ROOT / "models/rebuild/topic-texts.yaml").items()
    if topic in ("weather", "labour", "religion")
}
FORECAST = "Rain and gales are forecast for Sunday, with temperatures falling to two degrees and frost overnight."


@pytest.fixture(scope="module")
def corpus(engine):
    documents = [
        Document.of(content) for content in engine.read_all([text for texts in TEXTS.values() for text in texts])
    ]
    return documents, np.repeat(np.eye(3, dtype=bool), [len(texts) for texts in TEXTS.values()], axis=0)


@pytest.mark.parametrize("method", TRAINERS)
def test_each_method_works_from_text_and_from_rivals_in_a_lattice(corpus, engine, method):
    model, (content,) = TRAINERS[method](*corpus), engine.read_all([FORECAST])
    plain = Document.of(content)
    lattice = Document([Word("xq", 0, 0, 0.5, ((word.text, 0.5),)) for word in content.words], (), plain.vector, "en")
    assert [[*TEXTS][best] for best in model.scores([plain, lattice]).argmax(axis=1)] == ["weather", "weather"]


def test_the_closed_form_is_what_baum_welch_gives_for_one_state():
    observed = np.random.default_rng(0).integers(0, 5, (80, 1))
    trained = CategoricalHMM(1, random_state=0).fit(observed).emissionprob_[0]
    ratios = log_ratios(sparse.csr_matrix(np.bincount(observed[:, 0])), np.array([[True]]), np.ones(5), own_share=1)
    assert np.exp(ratios[:, 0]) == pytest.approx(trained, abs=1e-5)


def test_training_the_codebook_raises_its_mutual_information(corpus):
    counts, grams = matrix([mmi._grams(document, 4) for document in corpus[0]])
    joint = np.asarray(counts.T @ corpus[1].astype(np.float32))
    codebooks = (mmi.train_codebook(grams, joint, 4, 32, steps) for steps in (0, 300))
    before, after = (mmi._information(mmi._table(mmi._quantise(grams, c), joint, len(c))).sum() for c in codebooks)
    assert after > 2 * before


@given(st.integers(0, 999))
def test_the_chi_squared_kernel_is_exact_and_its_map_is_close(seed):
    dense = np.random.default_rng(seed).dirichlet(np.ones(12), 3).astype(np.float32)
    bags = [Bag(np.arange(12), row) for row in dense]
    assert svm.distances(bags, *matrix(bags)) == pytest.approx(-additive_chi2_kernel(dense), abs=1e-4)
    a, b = dense[:2]
    assert svm.mapped(bags[0]).values @ svm.mapped(bags[1]).values == pytest.approx(
        (2 * a * b / (a + b)).sum(), abs=0.12
    )


def test_the_wu_papers_representations():
    background = Background(
        np.array([1, 2, 3, 4]), np.array([9000, 5000, 100, 0.5], np.float32), np.array([8000, 1000, 10_000], np.float32)
    )
    bag = Bag.of({1: 5.0, 2: 2.0, 3: 1.5, 4: 0.5})
    found = {
        name: dict(zip(own.ids.tolist(), own.values.tolist(), strict=True))
        for name in ("h-hat", "f-tilde", "g-hat", "g-tilde")
        for own in [background.histogram(bag, name)]
    }
    assert found == {
        "h-hat": {2: 0.5, 3: 0.375, 4: 0.125},
        "f-tilde": {3: 0.375},
        "g-hat": {3: 1.0},
        "g-tilde": {3: pytest.approx(0.375 * np.log(10))},
    }
    heard, read = background.represent(Document(written("rain"), written("rain"), np.zeros(384), "en"), "h-hat").ids
    assert read == heard + SCREEN


@pytest.mark.parametrize(
    ("text", "topics"),
    [("Der Stürmer traf zweimal, und die Mannschaft gewann das Pokalfinale in der Verlängerung.", ["sport"]),
     ("Le pape a célébré la messe devant des milliers de fidèles au Vatican.", ["religion"]),
     ("Os médicos dizem que a nova vacina protege os pacientes contra a doença.", ["health"]),
     ("Thank you very much, and we will see you again at the same time tomorrow.", [])],
)  # fmt: skip
def test_built_in_topics_cross_languages_and_may_be_none(engine, tmp_path, text, topics):
    verdicts, _ = TopicJudge({}, classifiers(tmp_path), {}, {}).judge(engine.read([text]).result()[0])
    assert [name for name, verdict in verdicts.items() if verdict.score >= 0.5] == topics


def test_a_subject_is_found_in_one_part_of_a_story_and_its_model_is_cached(db, engine, tmp_path):
    (tmp_path / "some.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS["labour"]))
    reader = profile(
        {"name": "About", "about": "strikes and disputes over pay"},
        {"name": "Examples", "examples": str(tmp_path / "some.jsonl")},
    )
    part = (
        "Nurses walked out on strike today over pay."
        " Their union says wages have fallen and the employers refuse to bargain."
        " More workers will join the picket lines next week. " * 3
    )
    plain, mixed = engine.read_all(
        [" ".join(TEXTS["weather"]), " ".join([*TEXTS["weather"], part, *TEXTS["religion"][:4]])]
    )
    subjects.prepare(db, engine, [reader])
    matcher, judge, problems = subjects.prepare(db, None, [reader], cached_only=True)
    found = [
        matcher.match(story(content.words, passages=content.passages), judge.verdicts(content))
        for content in (plain, mixed)
    ]
    assert (problems, [[match.interest for match in own] for own in found]) == ({}, [[], ["About", "Examples"]])
    before = len(" ".join(TEXTS["weather"]).split())
    assert all(re.search("weighed most: .*(pay|wages|union|strike|workers|employers)", match.why) for match in found[1])
    assert all(before <= match.focus < before + len(part.split()) for match in found[1])


def test_marks_rule_out_the_other_meaning_of_a_name(engine):
    fruit = [
        "Apple growers expect a fine harvest in their orchards.",
        "The apple crop was hit by frost, fruit farmers say.",
        "Orchards are picking the apple harvest early this year.",
    ]
    *marked, fruity, firm = engine.read_all(
        [*fruit[:2], "Apple has released a new phone.", fruit[2], "Apple's shares rose after it showed a new laptop."]
    )
    matcher = Matcher([profile({"mentions": "Apple"})])
    judge = TopicJudge(
        matcher.interests, [], {}, {("desk", "Apple"): list(zip(marked, (False, False, True), strict=True))}
    )
    assert [bool(matcher.match(story(content.words), judge.verdicts(content))) for content in (fruity, firm)] == [
        False,
        True,
    ]


def test_train_evaluate_and_use_your_own_topics(home):
    for topic, texts in TEXTS.items():
        (folder := home.folder / "labelled" / f"My {topic}").mkdir(parents=True)
        for number, text in enumerate(texts):
            (folder / f"{number}.txt").write_text(text)
    (home.folder / "test.csv").write_text(
        f'\ufeffText;Topic\n"{FORECAST}";My weather\n;\nThe bishop led prayers in the church.;my religion\n'
    )
    assert home.call("train", "topics", "labelled").returncode == 0
    figures = home.lines("evaluate", "topics", "test.csv", "--json", "--plot", "confusions.png")
    assert ({row["method"] for row in figures}, figures[-1]["accuracy"]) == ({*TRAINERS, "fusion"}, 1.0)
    assert (home.folder / "confusions.png").stat().st_size
    home.profile("desk", {"topics": "my weather"})
    (home.folder / "a.txt").write_text(FORECAST)
    (segment,) = home.lines("replay", "a.txt", "--json", "--explain")
    (interest,) = segment["interests"]
    assert (len(segment["topics"]), interest["matched"], sum(m["weight"] for m in interest["methods"])) == (
        20,
        True,
        pytest.approx(1, abs=0.01),
    )


def test_a_model_file_is_never_unpickled(tmp_path):
    (tmp_path / "a.npz").write_bytes(pickle.dumps({}))
    np.savez(tmp_path / "b.npz", outline=np.array([{}], object))
    for name in ("a.npz", "b.npz"):
        with pytest.raises(InputError, match="not a model"):
            files.load(Classifier, tmp_path / name)
