"""Signed links. Each grants one thing, for a stated time."""

from dataclasses import dataclass
from typing import Literal

from itsdangerous import BadData, URLSafeSerializer

from alertd.records.units import DAY

Purpose = Literal["story", "mail", "sign-in", "session", "feed"]
LIFETIMES: dict[Purpose, float] = {
    "story": 30 * DAY,
    "mail": 365 * DAY,
    "sign-in": 900,
    "session": 30 * DAY,
    "feed": 365 * DAY,
}


@dataclass(frozen=True)
class Links:
    secret: str
    base: str | None  # without it there are no links

    def sign(self, purpose: Purpose, now: float, *claims: str) -> str:
        return URLSafeSerializer(self.secret, purpose).dumps([int(now + LIFETIMES[purpose]), *claims])

    def read(self, purpose: Purpose, token: str, now: float) -> list[str] | None:
        """The claims, unless it is forged, expired or made for another purpose."""
        try:
            expires, *claims = URLSafeSerializer(self.secret, purpose).loads(token)
        except BadData:
            return None
        return claims if now < expires else None

    def to_alert(self, alert: int, profile: str, now: float) -> str | None:
        """Opens the story that the alert is in, even one that has not ended when the mail goes out."""
        return self.base and f"{self.base}/stories/alert-{alert}?key={self.sign('story', now, str(alert), profile)}"

    def to_mail_settings(self, profile: str, recipient: str, now: float) -> str | None:
        return self.base and f"{self.base}/mail/{self.sign('mail', now, profile, recipient)}"

    def to_sign_in(self, profile: str, email: str, now: float) -> str:
        return f"{self.base}/sign-in/{self.sign('sign-in', now, profile, email)}"
