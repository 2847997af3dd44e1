"""Holds a story against every interest of every profile."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from alertd.config.profiles import Interest, Profile
from alertd.matching.finder import Finder, Findings, corroborated, words_of
from alertd.matching.queries import evaluate
from alertd.records.alerts import Hit, Match, Verdict
from alertd.records.stories import Story
from alertd.text.query import parse
from alertd.text.terms import is_name
from alertd.text.words import ends_sentence

HIT_THRESHOLDS = {"low": 0.75, "normal": 0.4, "high": 0.12}
TOPIC_THRESHOLDS = {"low": 0.7, "normal": 0.5, "high": 0.3}
Key = tuple[str, str]  # profile and interest


def _spellings(interest: Interest) -> dict[str, list[str]]:
    """Each term, and what it sounds like."""
    aliases = {name.casefold(): others for name, others in interest.sounds_like.items()}
    return {term: [term, *aliases.get(term.casefold(), ())] for term in interest.terms}


@dataclass
class _Trial:
    """One interest's view of one story."""

    interest: Interest
    spellings: dict[str, list[str]]
    story: Story
    findings: Findings

    def _sure(self, terms: Sequence[str]) -> list[Hit]:
        return [hit for term in terms for hit in self.findings.get(term, ()) if not hit.doubtful]

    def _same_sentence(self, a: Hit, b: Hit) -> bool:
        between = words_of(self.story.content, a.line)[min(a.first, b.first) : max(a.first, b.first)]
        return a.line == b.line and not any(ends_sentence(word.text) for word in between)

    def hits_of(self, term: str) -> list[Hit]:
        interest, ignored = self.interest, self._sure(self.interest.ignore)
        found = [hit for spelling in self.spellings[term] for hit in self.findings.get(spelling, ())]
        hits = {
            (hit.line, hit.first): replace(hit, term=term)
            for hit in sorted(found, key=lambda hit: hit.confidence)
            if (not interest.via or hit.via in interest.via)
            and not any(i.line == hit.line and i.first <= hit.first and hit.stop <= i.stop for i in ignored)
        }
        return [hit for hit in corroborated([*hits.values()]) if hit.confidence >= HIT_THRESHOLDS[interest.sensitivity]]

    def run(self, profile: str, verdicts: Sequence[Verdict]) -> Match:
        interest, excluded = self.interest, self._sure(self.interest.exclude)
        conditions: list[tuple[bool, float, str]] = []  # whether it holds, its score, and why
        hits: list[Hit] = []
        if not interest.watches(self.story.recording.channel):
            conditions.append((False, 0.0, "not one of its channels"))
        if interest.mentions:
            found = [hit for term in interest.mentions for hit in self.hits_of(term)]
            hits += [hit for hit in found if not any(self._same_sentence(hit, other) for other in excluded)]
            why = (
                f"mentions {_listed(hits)}"
                if hits
                else f"excluded by {_listed(excluded)}"
                if found
                else "not mentioned"
            )
            conditions.append((bool(hits), max((hit.confidence for hit in hits), default=0.0), why))
        elif excluded:
            conditions.append((False, 0.0, f"excluded by {_listed(excluded)}"))
        if interest.query:
            outcome = evaluate(parse(interest.query), self.hits_of)
            hits += [hit for group in outcome.groups for hit in group] if outcome else []
            why = f"{'meets' if outcome else 'does not meet'} the query {interest.query}"
            conditions.append((bool(outcome), outcome.score if outcome else 0.0, why))
        conditions += [(v.score >= TOPIC_THRESHOLDS[interest.sensitivity], v.score, v.why) for v in verdicts]
        matched = all(holds for holds, _, _ in conditions)
        return Match(
            profile,
            interest.name,
            float(
                f"{min(score for _, score, _ in conditions):.6g}"
            ),  # significant digits, so that low scores still rank
            matched,
            "; ".join(why for holds, _, why in conditions if holds == matched),
            tuple(sorted(set(hits), key=lambda hit: (hit.at, hit.first, hit.term))) if matched else (),
            verdicts[-1].focus if verdicts else 0,
            "advert" if matched and self.story.kind in ("advert", "music") and not interest.adverts else None,
            verdicts[-1].methods if verdicts else (),
        )


def _listed(hits: Sequence[Hit]) -> str:
    return ", ".join(dict.fromkeys(hit.term for hit in hits))


class Matcher:
    def __init__(self, profiles: Sequence[Profile]) -> None:
        self.profiles = {profile.name: profile for profile in profiles}
        self.interests = {(p.name, interest.name): interest for p in profiles for interest in p.interests}
        self._order = {key: place for place, key in enumerate(self.interests)}
        self._spellings = {key: _spellings(interest) for key, interest in self.interests.items()}
        self._watchers: defaultdict[str, set[Key]] = defaultdict(set)
        for key, terms in self._spellings.items():
            for spelling in (spelling for spellings in terms.values() for spelling in spellings):
                self._watchers[spelling].add(key)
        self._wordless = {key for key, terms in self._spellings.items() if not terms}
        #: Those that only ask for words to be present, and so can fire before the story ends.
        self.prompt = {key for key, interest in self.interests.items() if not interest.needs_whole_story}
        #: What to ask the audio for.
        self.names = tuple(sorted(filter(is_name, self._watchers)))
        vetoes = {term for interest in self.interests.values() for term in (*interest.ignore, *interest.exclude)}
        self.finder = Finder(vetoes | self._watchers.keys())

    def match(
        self,
        story: Story,
        verdicts: Mapping[Key, Sequence[Verdict]],
        *,
        among: Collection[Key] | None = None,
        explain: bool = False,
    ) -> list[Match]:
        """Those that match or, to `explain`, all.

        `verdicts` are the topic models', for each interest that asks them.
        """
        findings = self.finder.find(story.content)
        keys = {key for term in findings for key in self._watchers.get(term, ())} | self._wordless
        keys = {key for key in (self.interests if explain else keys) if among is None or key in among}
        trials = (
            _Trial(self.interests[key], self._spellings[key], story, findings).run(key[0], verdicts.get(key, ()))
            for key in sorted(keys, key=self._order.__getitem__)
        )
        return [match for match in trials if explain or match.matched]
