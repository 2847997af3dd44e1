"""An SMTP server that keeps what it accepts."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from email import message_from_bytes, policy
from email.message import EmailMessage
from types import SimpleNamespace
from typing import Any, Self

from aiosmtpd.controller import Controller

from benchmarks.rig.basics import free_port


@dataclass(frozen=True)
class Received:
    time: float
    raw: bytes

    @property
    def message(self) -> EmailMessage:
        return message_from_bytes(self.raw, policy=policy.default)

    @property
    def subject(self) -> str:
        return str(self.message["Subject"]).strip()  # the parser keeps the space of a fold before the first word

    def body(self, kind: str = "plain") -> str:
        part = self.message.get_body((kind,))
        return str(part.get_content()) if part else ""


class MailServer:
    def __init__(self, **options: Any) -> None:
        self.port, self._options = free_port(), options
        self.received: list[Received] = []
        self.refuse: Callable[[Received], str | None] = lambda _: None  # gives a reply in place of acceptance
        self._controller: Controller | None = None

    @property
    def settings(self) -> dict[str, object]:
        return {"host": "127.0.0.1", "port": self.port, "security": "none", "from": "alerts@example.org"}

    @property
    def subjects(self) -> list[str]:
        return [mail.subject for mail in self.received]

    async def _take(self, _server: object, _session: object, envelope: Any) -> str:
        mail = Received(time.time(), envelope.original_content)
        if reply := self.refuse(mail):
            return reply
        self.received.append(mail)
        return "250 OK"

    def start(self) -> None:
        handler = SimpleNamespace(handle_DATA=self._take)  # every connection reads all of its handler's attributes
        self._controller = Controller(handler, "127.0.0.1", self.port, **self._options)
        self._controller.start()

    def stop(self) -> None:
        if self._controller:
            self._controller.stop()
        self._controller = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
