"""Sends what waits in the outbox. A mail is marked as sent only afterwards, so delivery is at least once."""

import logging
from collections.abc import Callable
from functools import partial

from filelock import FileLock

from alertd.delivery import transports
from alertd.delivery.compose import Composer
from alertd.delivery.transports import Refused, Send, Unavailable
from alertd.records.units import DAY
from alertd.store import outbox
from alertd.store.outbox import Mail

log = logging.getLogger(__name__)
GIVE_UP_AFTER = 5 * DAY
OUTAGE = "mail outage"  # the name of the fact that says why the queue is held
_FIRST_RETRY, _LONGEST_RETRY = 30.0, 3600.0


def shown(recipient: str) -> str:
    """An Apprise address holds a secret."""
    return recipient.partition("://")[0] + "://…" if "://" in recipient else recipient


def _attempt(composer: Composer, mail: Mail, send: Callable[[], None], clock: Callable[[], float]) -> bool:
    db = composer.db
    try:
        send()
    except Refused as refusal:
        if refusal.too_large and not mail.light:
            outbox.lighten(db, mail.id)
            return False
        final = refusal.permanent or (clock() - mail.created > GIVE_UP_AFTER and mail.attempts > 10)
        wait = 0 if final else min(_FIRST_RETRY * 2 ** min(mail.attempts, 10), _LONGEST_RETRY)
        outbox.failed(db, mail.id, str(refusal), clock() + wait, final=final)
        log.warning("%s a message to %s: %s", "Gave up on" if final else "Will retry", shown(mail.recipient), refusal)
        return False
    outbox.sent(db, mail.id, clock())
    log.info("Sent %s to %s", {"alert": "an alert"}.get(mail.kind, f"a {mail.kind}"), shown(mail.recipient))
    return True


def _mail(composer: Composer, mail: Mail, send: Send) -> None:
    message = outbox.message(composer.db, mail.id)
    if message is None:
        try:
            message = composer.message(mail, composer.letter(mail, outbox.contents(composer.db, mail.id)))
        except Exception as error:  # one mail that cannot be written must not hold up the rest
            raise Refused(f"cannot be written: {error!r}") from error
        outbox.keep_message(composer.db, mail.id, message)
    send(mail.recipient, message)


def _notify(composer: Composer, mail: Mail) -> None:
    letter = composer.letter(mail, outbox.contents(composer.db, mail.id), with_media=False)
    transports.notify(mail.recipient, letter.subject, letter.text)


def send_mail(composer: Composer, clock: Callable[[], float]) -> int:
    """How many went. One process sends at a time. Raises Unavailable, and notes it, if the queue must wait."""
    db, server, count = composer.db, composer.settings.mail, 0
    with FileLock(db.state / "mail.lock"):
        try:
            while due := outbox.waiting(db, clock(), by_mail=True):
                with transports.smtp(server) if server else transports.maildir(db.state) as send:
                    count += sum(_attempt(composer, mail, partial(_mail, composer, mail, send), clock) for mail in due)
                db.set_fact(OUTAGE, "")
        except Unavailable as error:
            db.set_fact(OUTAGE, str(error))
            raise
    return count


def send_notifications(composer: Composer, clock: Callable[[], float]) -> int:
    with FileLock(composer.db.state / "notify.lock"):
        due = outbox.waiting(composer.db, clock(), by_mail=False, limit=1000)
        return sum(_attempt(composer, mail, partial(_notify, composer, mail), clock) for mail in due)
