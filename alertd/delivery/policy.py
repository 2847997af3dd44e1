"""Who is owed an alert, and when."""

from zoneinfo import ZoneInfo

from rapidfuzz import fuzz

from alertd.config.profiles import Interest, Profile
from alertd.records.alerts import Alert
from alertd.records.units import DAY
from alertd.store import alerts, outbox
from alertd.store.database import Database

STALE = 6 * 3600  # older matches come as one catch-up digest


def wants_instant(profile: Profile, interest: Interest) -> bool:
    return any(when.period == "instant" for when, _ in profile.deliveries(interest))


def prompt_recipients(profile: Profile, interest: Interest) -> list[str]:
    """For a replay, which has whole stories and no digests."""
    return list(dict.fromkeys(to for when, to in profile.deliveries(interest) if not when.is_digest)) or [profile.email]


def owe_live(db: Database, alert: Alert, profile: Profile, interest: Interest, zone: ZoneInfo, now: float) -> None:
    """Called when the hit is heard, for `instant`, and again when its story has ended. Digests count every airing."""
    ended, stale = alert.story is not None, alert.aired is not None and now - alert.aired > STALE
    for when, to in profile.deliveries(interest):
        if when.is_digest and ended:
            outbox.owe(db, alert.id, to, str(when), now, when.next_after(now, profile.timezone or zone))
        elif (when.period == "instant" or (when.period == "story" and ended)) and not alert.match.held_back:
            outbox.owe(db, alert.id, to, outbox.CATCH_UP if stale else outbox.NOW, now, now)
    for address in () if alert.match.held_back else profile.notify:
        outbox.owe(db, alert.id, address, outbox.CATCH_UP if stale else outbox.NOW, now, now)


def owe_replayed(db: Database, alert: Alert, profile: Profile, interest: Interest, now: float) -> None:
    for to in () if alert.match.held_back else (*prompt_recipients(profile, interest), *profile.notify):
        outbox.owe(db, alert.id, to, outbox.NOW, now, now)


def sounds_familiar(db: Database, alert: Alert, now: float) -> bool:
    """Whether the interest has matched these very words within a day, in news or in an advert.

    Such a hit waits for its story's end, when it can be told whether the story is a repeat.
    """
    said = alert.quotes[0].text.lower() if alert.quotes else ""
    earlier = alerts.recent(db, alert.match.profile, alert.match.interest, (alert.aired or now) - DAY)
    texts = (quote.text.lower() for other in earlier for quote in other.quotes)
    return len(said) > 30 and any(len(text) > 30 and fuzz.partial_ratio(said, text, score_cutoff=88) for text in texts)
