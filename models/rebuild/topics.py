"""Rebuilds topics.npz and world.npz.

python -m models.rebuild.topics DATA
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML

from alertd.config.settings import Settings
from alertd.inference import files
from alertd.inference.trained import shipped
from alertd.pipeline.engine import Engine
from alertd.records.stories import TOPICS
from alertd.topics.classifier import TRAINERS, Classifier
from alertd.topics.documents import Document
from alertd.topics.mmi import CharacterMmi
from alertd.topics.world import World
from benchmarks.data import rows

SECTIONS = {
    "Armed": "conflict", "Politics": "politics", "International": "politics", "Law": "crime", "Disasters": "disaster",
    "Business": "economy", "Sports": "sport", "Arts": "arts", "Science": "science", "Health": "",
}  # fmt: skip
#: Wikipedia files these topics under other sections, so telling words find them there.
TELLING = {
    "conflict": (
        r"\b(war|air ?strikes?|troops|cease-?fire|hostages?|rebels|militants|invasion|shelling|siege"
        r"|offensive|armed forces|fighting)\b"
    ),
    "education": (
        r"\b(teachers?|education(al)?|tuition|curricul\w+|exams?|pupils|students? loans?|universities"
        r"|literacy|schooling)\b"
    ),
    "environment": (
        r"\b(climate|global warming|emissions?|pollut\w+|endangered|extinct\w*|deforest\w+|conservation"
        r"|wildlife|environmental\w*|greenhouse|oil spill|whaling|smog)\b"
    ),
    "health": (
        r"\b(health|diseases?|\w*virus|outbreak|vaccin\w+|covid|cancer|flu|influenza|ebola|cholera|patients?"
        r"|medical|infect\w+|pandemic|epidemic|HIV)\b"
    ),
    "human-interest": (
        r"\b(guinness|oldest (living|person|man|woman)|lottery|jackpot|wedding of|royal wedding|gives? birth"
        r"|birthday|zoo|miss (world|universe)|marries)\b"
    ),
    "labour": (
        r"\b((trade|labou?r|workers'?) unions?|on strike|general strike|strike action|unemployment"
        r"|minimum wage|lay(s|ing)? off|layoffs|\d+ jobs|wages|walkout|pension reform|retirement age)\b"
    ),
    "lifestyle": r"\b(tourism|restaurants|cuisine|fashion|holidaymakers|theme park|chef|michelin)\b",
    "religion": (
        r"\b(pope|vatican|\w*bishops?|cardinals?|dalai lama|hajj|ramadan|religio\w+|catholic church"
        r"|orthodox church|anglican|canoni[sz]\w+|clergy|pilgrim\w*|patriarch)\b"
    ),
    "science": (
        r"\b(software|internet|online|computers?|computing|smartphones?|iphone|websites?|operating system"
        r"|search engine|artificial intelligence|hackers?|Microsoft|Google|Apple Inc|Intel|IBM|Linux|wireless"
        r"|semiconductors?|digital)\b"
    ),
    "society": (
        r"\b(migrants?|refugees?|asylum|immigra\w+|same-sex|LGBT\w*|gay|transgender|racis\w+|discriminat\w+"
        r"|poverty|homelessness|abortion|census|indigenous|women's rights|welfare)\b"
    ),
    "weather": (
        r"\b(hurricane|typhoon|cyclone|tropical storm|heat ?wave|blizzard|snow\w*|temperatures?|rainfall"
        r"|(heavy|torrential) rains?|tornado\w*|storms|weather|drought|monsoon)\b"
    ),
}
REPLACES = {
    "religion": "arts",
    "human-interest": "arts",
    "lifestyle": "arts",
    "labour": "economy",
    "science": "economy",
}
MOST_PER_TOPIC = 450
LEAN = 0.7  # talk is vaguer than a summary of an event, and scores lower
OWN_WEIGHT = 4  # each of our own texts counts this often
Example = tuple[str, set[str]]


def events(corpus: list[dict[str, Any]]) -> Iterator[Example]:
    taken = dict.fromkeys(TOPICS, 0)
    for index in np.random.default_rng(0).permutation(len(corpus)):
        text, section = corpus[index]["text"], SECTIONS[corpus[index]["topics"][0].split()[0]]
        found = {topic for topic, pattern in TELLING.items() if re.search(pattern, text, re.I)}
        found = (
            set()
            if section in ("conflict", "sport")
            else found - ({"health"} if section in ("disaster", "crime", "arts") else set())
        )
        topics = found | ({section} - {"", *(REPLACES.get(topic) for topic in found)})
        if any(
            taken[topic] < MOST_PER_TOPIC * (1 if topic in TELLING and topic not in ("science", "conflict") else 3)
            for topic in topics
        ):
            taken |= {topic: taken[topic] + 1 for topic in topics}
            yield text, topics


def definitions(concepts: list[dict[str, Any]]) -> Iterator[Example]:
    for concept in concepts:
        first = re.split("[ ,]", concept["topics"][0])[0]
        topic = {"labor": "labour", "human": "human-interest"}.get(first, first)
        yield f"{concept['title']}: {concept['text']}", {topic}


def own() -> Iterator[Example]:
    for key, texts in YAML(typ="safe").load(Path(__file__).with_name("topic-texts.yaml")).items():
        yield from ((text, set(filter(None, key.split(",")))) for text in texts)


def main(data: Path) -> None:
    corpus = rows(data / "topic-corpora/wikipedia-events.jsonl.gz")
    examples = [
        *events(corpus),
        *definitions(rows(data / "topic-corpora/iptc-media-topics.jsonl.gz")),
        *[*own()] * OWN_WEIGHT,
    ]
    background = [row["text"] for row in corpus[::3]]
    texts = sorted({*background, *(text for text, _ in examples)})
    with Engine(Settings()) as engine:
        read = dict(zip(texts, map(Document.of, engine.read_all(texts)), strict=True))
    files.save(World.fit([read[text] for text in background]), shipped("world.npz"))
    labels = np.array([[topic in topics for topic in TOPICS] for _, topics in examples])
    trainers = dict(TRAINERS)
    trainers["mmi"] = partial(CharacterMmi.fit, size=1024)
    classifier = Classifier.fit([read[text] for text, _ in examples], labels, TOPICS, trainers)
    files.save(replace(classifier, lean=LEAN), shipped("topics.npz"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
