"""Evaluates a query over a story's hits."""

from collections.abc import Callable
from typing import NamedTuple

from alertd.records.alerts import Hit
from alertd.text.query import And, Near, Not, Or, Query, Term


class Outcome(NamedTuple):
    score: float
    groups: list[tuple[Hit, ...]]  # each is one occurrence: a hit, or hits that stand near each other


def _gap(left: tuple[Hit, ...], right: tuple[Hit, ...]) -> float:
    if left[0].line != right[0].line or any(a.first < b.stop and b.first < a.stop for a in left for b in right):
        return float("inf")
    return min(max(a.first - b.stop, b.first - a.stop) for a in left for b in right)


def _near(left: Outcome, right: Outcome, distance: int) -> Outcome | None:
    """Each occurrence on either side is paired with its nearest on the other, so that chains of NEAR stay small."""
    groups = {}
    for own, others in ((left.groups, right.groups), (right.groups, left.groups)):
        for group in own:
            nearest = min(others, key=lambda other: _gap(group, other))
            if _gap(group, nearest) <= distance:
                groups[frozenset(group + nearest)] = group + nearest
    found = list(groups.values())[: 2 * max(len(left.groups), len(right.groups))]
    return Outcome(max(min(hit.confidence for hit in group) for group in found), found) if found else None


def evaluate(query: Query, hits_of: Callable[[str], list[Hit]], *, negated: bool = False) -> Outcome | None:
    """None if it does not hold. A doubtful hit never counts against a story."""
    if isinstance(query, Term):
        hits = [hit for hit in hits_of(query.text) if not (negated and hit.doubtful)]
        return Outcome(max(hit.confidence for hit in hits), [(hit,) for hit in hits]) if hits else None
    if isinstance(query, Not):
        return None if evaluate(query.part, hits_of, negated=not negated) else Outcome(1.0, [])
    held = [outcome for part in query.parts if (outcome := evaluate(part, hits_of, negated=negated))]
    if not held or (isinstance(query, And | Near) and len(held) < len(query.parts)):
        return None
    if isinstance(query, Near):
        return _near(held[0], held[1], query.distance)
    score = (max if isinstance(query, Or) else min)(outcome.score for outcome in held)
    return Outcome(score, [group for outcome in held for group in outcome.groups])
