"""Sorts what is owed into mails: at once, bundled, or as digests.

It only asks what is due now, so restarts lose nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from zoneinfo import ZoneInfo

from alertd.config.profiles import Profile
from alertd.store import outbox
from alertd.store.database import Database
from alertd.store.outbox import CATCH_UP, NOW, Mail, MailKind, Owed

ALERTS_PER_MAIL = 40  # keeps the HTML under the size at which Gmail cuts it
BUNDLE_WAIT = 280.0
_CATCH_UP_LULL, _CATCH_UP_WAIT = 120.0, 3600.0
_Key = tuple[str, str, str]  # profile, recipient and schedule


def is_quiet(profile: Profile | None, zone: ZoneInfo, now: float) -> bool:
    return bool(profile and any(window.ends(now, profile.timezone or zone) for window in profile.quiet_hours))


def _post(
    db: Database, kind: MailKind, key: _Key, items: Sequence[Owed], now: float, since: float | None = None
) -> None:
    parts = range(0, max(len(items), 1), ALERTS_PER_MAIL)
    for number, first in enumerate(parts, 1):
        part = f"{number} of {len(parts)}" if len(parts) > 1 else ""
        outbox.post(db, Mail(kind, key[0], key[1], now, since, key[2], part), items[first : first + ALERTS_PER_MAIL])


def _prompt(db: Database, key: _Key, items: list[Owed], limit: float, now: float, *, flush: bool) -> None:
    """Interests that match one story together share a mail."""
    by_story: defaultdict[str, list[Owed]] = defaultdict(list)
    for item in items:
        by_story[item.story].append(item)
    room = limit - outbox.posted_since(db, key[1], now - 3600, ("alert",))
    rest: list[Owed] = []
    for number, group in enumerate(by_story.values()):
        if number < room:
            _post(db, "alert", key, group, now)
        else:
            rest += group
    if rest and (flush or now - min(item.created for item in rest) >= BUNDLE_WAIT):
        _post(db, "bundle", key, rest, now)


def _digests_due(db: Database, profiles: Iterable[Profile], zone: ZoneInfo, now: float) -> dict[_Key, float]:
    """Each with the start of its period."""
    ends, due = outbox.digest_ends(db), {}
    for profile in profiles:
        for when, to in {
            pair for interest in profile.interests for pair in profile.deliveries(interest) if pair[0].is_digest
        }:
            key = profile.name, to, str(when)
            if key not in ends:
                outbox.end_digest(db, key, now)
            elif when.next_after(ends[key], profile.timezone or zone) <= now:
                due[key] = ends[key]
    return due


def sort(
    db: Database, profiles: Mapping[str, Profile], zone: ZoneInfo, now: float, *, digests: bool, flush: bool = False
) -> None:
    """With `flush`, nothing waits for more to bundle it with. Quiet hours hold even then."""
    if not digests and not outbox.owed(db, now):
        return
    with db.write():
        periods = _digests_due(db, profiles.values(), zone, now) if digests else {}
        groups: defaultdict[_Key, list[Owed]] = defaultdict(list, {key: [] for key in periods})
        for item in outbox.owed(db, now):
            groups[item.profile, item.recipient, item.schedule].append(item)
        paused = outbox.paused(db, now)
        for key, items in groups.items():
            profile, schedule = profiles.get(key[0]), key[2]
            if is_quiet(profile, zone, now):
                continue
            if key in periods:
                outbox.end_digest(db, key, now)
            if key[:2] in paused:
                outbox.drop(db, items)
            elif schedule == NOW:
                _prompt(db, key, items, profile.mails_per_hour if profile else float("inf"), now, flush=flush)
            elif schedule == CATCH_UP:
                ages = [now - item.created for item in items]
                if flush or min(ages) >= _CATCH_UP_LULL or max(ages) >= _CATCH_UP_WAIT:
                    _post(db, "catch-up", key, items, now)
            elif digests and (items or schedule != "hourly"):
                _post(db, "digest", key, items, now, periods.get(key) or min(item.created for item in items))
