"""Writes the mail for some alerts, a digest or a notice."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from email import policy
from email.message import EmailMessage
from email.utils import format_datetime, formataddr
from functools import cached_property
from zoneinfo import ZoneInfo

from jinja2 import TemplateError

from alertd.config.profiles import Profile
from alertd.config.settings import Settings
from alertd.delivery.links import Links
from alertd.delivery.rendering import environment
from alertd.media.tape import SMALL
from alertd.records.alerts import Alert, Quote
from alertd.records.errors import InputError
from alertd.records.stories import Story
from alertd.store import coverage, media, recordings, stories
from alertd.store.database import Database
from alertd.store.outbox import Mail

log = logging.getLogger(__name__)
PICTURE = "still@alertd"  # the Content-ID of the inline picture
_CLIP_SECONDS = {True: 30.0, False: 90.0}  # with video, and without
_CLIP_LEAD = 10.0
_MOST_HTML = 78_000  # bytes; Gmail cuts a mail at about 100 KB
_TEMPLATES = {"alert": "alert", "notice": "notice", "sign-in": "notice"}
_MOST_GAPS = 30


class _Policy(policy.EmailPolicy):
    def fold_binary(self, name: str, value: str) -> bytes:
        """Folding would turn a long address into encoded words, which no mail program follows."""
        if name == "List-Unsubscribe":
            return f"{name}: {value}{self.linesep}".encode()
        return super().fold_binary(name, value)


WIRE = _Policy(linesep="\r\n", cte_type="7bit")


@dataclass
class Item:
    """One story in a mail, with the alerts that it raised."""

    alerts: list[Alert]
    link: str | None
    airings: Sequence[Story] = ()

    @property
    def alert(self) -> Alert:
        return self.alerts[0]

    @property
    def family(self) -> str:
        return self.alert.family

    @property
    def quotes(self) -> list[tuple[Alert, Quote]]:
        """In the order said. A sentence that several interests quote is shown once."""
        once = {quote.text: (alert, quote) for alert in reversed(self.alerts) for quote in alert.quotes}
        return sorted(once.values(), key=lambda entry: entry[1].at)

    @property
    def doubtful(self) -> bool:
        return all(alert.match.hits and all(hit.doubtful for hit in alert.match.hits) for alert in self.alerts)


def sections(alerts: Sequence[Alert], item: Callable[[list[Alert]], Item]) -> dict[str, list[Item]]:
    """By interest. A story's later airings are listed with its first."""
    grouped: dict[str, dict[str, list[Alert]]] = {}
    for alert in alerts:
        grouped.setdefault(alert.match.interest, {}).setdefault(alert.family, []).append(alert)
    return {name: [item(group) for group in families.values()] for name, families in sorted(grouped.items())}


@dataclass
class Letter:
    subject: str
    text: str
    html: str
    picture: bytes = b""
    clip: tuple[bytes, str] | None = None
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Composer:
    db: Database
    settings: Settings
    profiles: Mapping[str, Profile]

    @cached_property
    def _links(self) -> Links:
        return Links(self.db.secret(), self.settings.web.url)

    def _zone(self, mail: Mail) -> ZoneInfo:
        profile = self.profiles.get(mail.profile)
        return (profile and profile.timezone) or self.settings.zone

    def _item(self, alerts: list[Alert], mail: Mail) -> Item:
        story = stories.get(self.db, alerts[0].story or "")
        link = self._links.to_alert(alerts[0].id, mail.profile, mail.created)
        return Item(alerts, link, stories.other_airings(self.db, story) if story and mail.kind == "alert" else ())

    def _media(self, alert: Alert, *, with_clip: bool) -> tuple[bytes, tuple[bytes, str] | None]:
        """The picture and the clip, as far as they can be had: the mail goes out either way."""
        picture, recording = b"", recordings.get(self.db, alert.recording)
        tape = recording and media.tape(self.db, recording, alert.start, alert.end)
        try:
            if tape:
                video = tape.has_video(alert.at, alert.at + 1)
                picture = tape.still(min(alert.at + 0.5, max(alert.at, alert.end - 0.5))) if video else b""
                start = max(alert.start, min(alert.at - _CLIP_LEAD, alert.end - _CLIP_SECONDS[video]))
                return picture, tape.clip(
                    start, min(alert.end, start + _CLIP_SECONDS[video]), "", SMALL
                ) if with_clip else None
        except (InputError, OSError) as error:
            log.warning("%s: a mail goes without its picture or clip: %s", alert.source, error)
        return picture, None

    def _gaps(self, mail: Mail) -> list[coverage.Gap]:
        profile = self.profiles.get(mail.profile)
        found = coverage.gaps(self.db, mail.since, mail.created) if mail.since else []
        return [gap for gap in found if not profile or profile.watches(gap.channel)]

    def _render(self, name: str, **values: object) -> str:
        try:
            return environment(self.settings.templates).get_template(name).render(values)
        except (TemplateError, TypeError, ValueError) as error:
            if not self.settings.templates:
                raise
            log.error("%s: %s; using the built-in template", self.settings.templates / name, error)
            return environment().get_template(name).render(values)

    def letter(self, mail: Mail, alerts: Sequence[Alert], *, with_media: bool = True) -> Letter:
        manage = self._links.to_mail_settings(mail.profile, mail.recipient, mail.created) if mail.profile else None
        manage = None if "://" in mail.recipient else manage
        values: dict[str, object] = {"mail": mail, "zone": self._zone(mail), "manage": manage}
        picture, clip, kind = b"", None, _TEMPLATES.get(mail.kind, "digest")
        if kind == "alert":
            if with_media:
                picture, clip = self._media(alerts[0], with_clip=not self._links.base and not mail.light)
            values |= {
                "item": self._item(list(alerts), mail),
                "picture": picture and f"cid:{PICTURE}",
                "clip": bool(clip),
            }
        elif kind == "digest":
            gaps = self._gaps(mail)
            longest = sorted(gaps, key=lambda gap: gap.began - (gap.ended or mail.created))[:_MOST_GAPS]
            shown = sorted(longest, key=lambda gap: gap.began)
            values |= {
                "sections": sections(alerts, lambda group: self._item(group, mail)),
                "gaps": shown,
                "more_gaps": len(gaps) - len(shown),
            }
        html = self._render(f"{kind}.html", **values, brief=False)
        if len(html.encode()) > _MOST_HTML:
            html = self._render(f"{kind}.html", **values, brief=True)
        subject = " ".join(self._render(f"{kind}.subject.txt", **values).split())
        letter = Letter(subject, self._render(f"{kind}.txt", **values), html, picture, clip)
        if manage:
            letter.headers["List-Unsubscribe"] = f"<{manage}>"
            if manage.startswith("https://"):
                letter.headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
        return letter

    def message(self, mail: Mail, letter: Letter) -> bytes:
        sender = self.settings.mail.sender if self.settings.mail else "alertd@localhost"
        message = EmailMessage(WIRE)
        headers = {
            "From": formataddr(("alertd", sender)),
            "To": mail.recipient,
            "Subject": letter.subject.replace("=?", "= ?"),  # broadcast text must not pass for an encoded word
            "Date": format_datetime(datetime.fromtimestamp(int(mail.created), self._zone(mail))),
            "Message-ID": f"<{mail.token}@{sender.partition('@')[2]}>",
            "Auto-Submitted": "auto-generated",
        }
        for name, value in (headers | letter.headers).items():
            message[name] = value
        message.set_content(letter.text)
        message.add_alternative(letter.html, subtype="html", cte="quoted-printable")
        if letter.picture:
            [*message.iter_parts()][1].add_related(
                letter.picture, "image", "jpeg", cid=f"<{PICTURE}>", disposition="inline"
            )
        if letter.clip:
            clip, suffix = letter.clip
            message.add_attachment(clip, "video" if suffix == ".mp4" else "audio", "mp4", filename=f"clip{suffix}")
        return message.as_bytes()
