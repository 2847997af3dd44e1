"""Saves the mails that a replay would send. They never enter the outbox."""

import re
from base64 import b64encode
from collections.abc import Sequence
from hashlib import blake2s
from pathlib import Path

from alertd.delivery.compose import PICTURE, Composer
from alertd.records.alerts import Alert
from alertd.store.outbox import Mail
from alertd.text.normalise import fold

FOLDER = "previews"


def save(composer: Composer, recipient: str, alerts: Sequence[Alert], now: float) -> Path:
    """The `.eml` file of one story's alerts for one profile. An `.html` file lies beside it."""
    first = alerts[0]
    token = blake2s(repr((first.match.profile, recipient, first.story)).encode(), digest_size=16).hexdigest()
    mail = Mail("alert", first.match.profile, recipient, now, token=f"preview-{token}")
    letter = composer.letter(mail, alerts)
    name = "-".join([*re.findall("[a-z0-9]+", fold(first.title))[:5], token[:8]])[-80:]
    path = composer.db.state / FOLDER / first.match.profile / f"{name}.eml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(composer.message(mail, letter))
    inline = f'src="data:image/jpeg;base64,{b64encode(letter.picture).decode()}"'
    path.with_suffix(".html").write_text(letter.html.replace(f'src="cid:{PICTURE}"', inline), "utf-8")
    return path
