"""Profiles: who wants to hear of what, and when. The docstrings here are the profile reference."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, ValidationInfo, model_validator

from alertd.config import document
from alertd.config.document import Document, Problem
from alertd.config.fields import (
    Address,
    Caseless,
    Hours,
    LocalPath,
    Many,
    ManyWords,
    Name,
    Section,
    Zone,
    choose,
    parsed,
    typed,
    validate,
)
from alertd.config.times import When
from alertd.records.stories import TOPICS, Method, Via
from alertd.text import query as queries

MOST_TERMS = 20_000  # in one profile
Term = Annotated[str, AfterValidator(queries.clean_term)]


def _query(text: str) -> str:
    queries.parse(text)
    return text


@dataclass(frozen=True)
class Known:
    """What an interest may name."""

    channels: Collection[str] | None = None  # None: any
    topics: Collection[str] = TOPICS


def _channel(name: str, info: ValidationInfo) -> str:
    known = (info.context or {}).get("known", Known()).channels
    return name if known is None else choose(name, known, "channel")


def _topic(name: str, info: ValidationInfo) -> str:
    known = (info.context or {}).get("known", Known()).topics
    built_in = {"sports": "sport", "labor": "labour", "human interest": "human-interest"}.get(name.lower(), name)
    return name if name in known else choose(built_in, known, "topic")


def _existing(path: Path) -> Path:
    if not path.exists():
        raise ValueError(f"{path} does not exist; a path is relative to the profile's folder")
    return path


def _service(url: str) -> str:
    from apprise import Apprise

    if not Apprise.instantiate(url):
        raise ValueError("not an Apprise address, such as ntfys://ntfy.sh/my-topic")
    return url


class Delivery(Section):
    when: Annotated[When, parsed(When.parse)]
    """`instant`, `story`, `hourly`, `daily 07:00`, `weekly mon 07:00` or `monthly 1 07:00`."""
    to: Address | None = None
    """Another address than the profile's."""


Deliveries = Many[
    Annotated[Delivery, BeforeValidator(lambda value: {"when": value} if isinstance(value, str) else value)]
]


class Interest(Section):
    name: Name
    """Appears in the subject. By default its first mention or topic, or its query or description."""
    mentions: ManyWords[Term] = ()
    """Names, words or phrases: any of them."""
    query: Annotated[str, AfterValidator(_query)] | None = None
    """AND, OR, NOT, brackets, phrases, `NEAR/n` and a trailing `*`."""
    topics: ManyWords[Annotated[str, AfterValidator(_topic)]] = ()
    """Built-in topics, or those from `train topics`: any of them."""
    about: Annotated[str, Field(min_length=2, max_length=2000)] | None = None
    """A subject, described in a line."""
    examples: Annotated[LocalPath, AfterValidator(_existing)] | None = None
    """Texts on that subject: JSON Lines, CSV or a folder of `.txt` files."""
    not_examples: Annotated[LocalPath, AfterValidator(_existing)] | None = None
    """Texts that are not on it."""
    method: Caseless[Method] = "fusion"
    """One topic method alone, in place of their fusion."""
    ignore: ManyWords[Term] = ()
    """A hit inside one of these phrases does not count."""
    exclude: ManyWords[Term] = ()
    """Any of these drops the story; beside `mentions`, only the hits in the same sentence."""
    sounds_like: dict[Term, ManyWords[Term]] = typed({})
    """For names that are said unlike their spelling: `{Siobhan: Shivawn}`."""
    sensitivity: Caseless[Literal["low", "normal", "high"]] = "normal"
    """`high` sends more doubtful matches, `low` only sure ones."""
    channels: ManyWords[Annotated[str, AfterValidator(_channel)]] = ()
    """Only these channels."""
    via: ManyWords[Caseless[Via]] = ()
    """Only hits from these of `speech`, `screen`, `caption` and `text`."""
    adverts: bool = False
    """Also alert on adverts and music."""
    deliver: Deliveries = ()
    """In place of the profile's."""

    @model_validator(mode="before")
    @classmethod
    def _shorthands(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        given = next((data[key] for key in ("mentions", "query", "about", "topics") if data.get(key)), "examples")
        first = str(given[0] if isinstance(given, list) else given)
        if isinstance(data.get("sounds_like"), str | list) and isinstance(data.get("mentions"), str | list):
            if isinstance(given, list) and len(given) > 1:
                raise ValueError(f"say which name sounds so, as in sounds_like: {{{first}: ...}}")
            data = {**data, "sounds_like": {first: data["sounds_like"]}}
        return {"name": first[:80], **data}

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if not (self.mentions or self.query or self.topics or self.has_subject):
            raise ValueError(f"{self.name} asks for nothing; add mentions, query, topics, about or examples")
        if self.not_examples and not self.has_subject:
            raise ValueError("not_examples needs about or examples beside it")
        if self.has_subject and not self.examples and self.method not in ("fusion", "embedding"):
            raise ValueError(f"the method {self.method} learns from examples; add some")
        for name in self.sounds_like:
            choose(name, self.terms, "term of this interest named")
        return self

    @property
    def terms(self) -> list[str]:
        """Those in `mentions` and `query`."""
        return [*self.mentions, *(queries.terms_of(queries.parse(self.query)) if self.query else ())]

    def watches(self, channel: str) -> bool:
        return not self.channels or channel.casefold() in map(str.casefold, self.channels)

    @property
    def has_subject(self) -> bool:
        return bool(self.about or self.examples)

    @property
    def needs_whole_story(self) -> bool:
        negated = self.query and any(isinstance(node, queries.Not) for node in queries.walk(queries.parse(self.query)))
        return bool(negated or self.exclude or self.topics or self.has_subject)


class Profile(Section):
    email: Address
    """Where alerts go."""
    interests: Many[Interest]
    """Each is an alert of its own. Within one, every condition given must hold."""
    timezone: Zone | None = None
    """Of air times, digests and quiet hours."""
    deliver: Deliveries = typed("instant")
    """One value or a list. `instant` becomes `story` for an interest that needs the whole story."""
    quiet_hours: Many[Hours] = ()
    """Such as `22:00-07:00`. Mail is held, never dropped."""
    mails_per_hour: int = Field(default=20, ge=1)
    """Past this, alerts are bundled, none for longer than five minutes."""
    notify: Many[Annotated[str, AfterValidator(_service)]] = ()
    """Apprise addresses (Slack, Teams, ntfy, webhooks) that also get each instant or story alert."""
    _name: str = PrivateAttr("")

    @property
    def name(self) -> str:
        return self._name

    @property
    def channels(self) -> frozenset[str] | None:
        """Those that it watches, in folded case; None for all."""
        named = [interest.channels for interest in self.interests]
        return frozenset(name.casefold() for names in named for name in names) if all(named) else None

    def watches(self, channel: str) -> bool:
        return (channels := self.channels) is None or channel.casefold() in channels

    def deliveries(self, interest: Interest) -> list[tuple[When, str]]:
        """When, and to which address."""
        return list(dict.fromkeys((d.when, d.to or self.email) for d in interest.deliver or self.deliver))


def files(folder: Path) -> list[Path]:
    """Editors' backups, lock files and hidden files are not profiles."""
    named = (path for path in folder.iterdir() if path.suffix.lower() in (".yaml", ".yml"))
    return sorted(path for path in named if path.name[0] not in ".#~" and not path.is_dir())


def interpret(source: Document, known: Known) -> Profile | None:
    """All of a profile that is usable: a fault disables only the interest, or the optional key, that holds it."""
    if source.data is None:
        return None
    head, listed = {**source.data, "interests": []}, source.data.get("interests", [])
    if not listed:
        source.complain(("interests",), "is missing or empty; add one, such as `- mentions: [Baku]`")
    interests: dict[str, Interest] = {}
    entries = enumerate(listed) if isinstance(listed, list) else [(0, listed)]
    for index, entry in entries:
        interest = validate(Interest, entry, source, ("interests", index), known=known)
        if interest and interest.name in interests:
            source.complain(("interests", index, "name"), f"another interest is named {interest.name}; rename one")
        elif interest and not any(place[:2] == ("interests", index) for place in source.faulty):
            interests[interest.name] = interest
    profile = validate(Profile, head, source)
    if profile is None and ("email",) not in source.faulty:
        faulty = {place[0] for place in source.faulty if place} - {"interests"}
        profile = validate(Profile, {key: value for key, value in head.items() if key not in faulty}, source)
    if sum(len(interest.terms) for interest in interests.values()) > MOST_TERMS:
        source.complain(("interests",), f"a profile has at most {MOST_TERMS:,} terms; split it")
        return None
    if profile:
        profile = profile.model_copy(update={"interests": tuple(interests.values())})
        profile._name = source.path.stem
    return profile


def read_all(folder: Path) -> tuple[list[Document], list[Problem]]:
    try:
        paths = files(folder)
    except OSError as error:
        return [], [Problem(folder, None, "", f"{error.strerror}; `alertd init` makes a folder of profiles")]
    first = {path.stem: path for path in reversed(paths)}
    twins = [
        Problem(p, None, "", f"{first[p.stem].name} has the same name; rename one") for p in paths if first[p.stem] != p
    ]
    return [document.read(path) for path in paths if first[path.stem] == path], twins


def load(folder: Path, known: Known) -> tuple[list[Profile], list[Problem]]:
    sources, problems = read_all(folder)
    profiles = [profile for source in sources if (profile := interpret(source, known))]
    return profiles, problems + [
        problem for source in sources for problem in sorted(source.problems, key=lambda p: p.line or 0)
    ]
