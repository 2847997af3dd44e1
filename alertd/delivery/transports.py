"""The ways out: an SMTP server, a Maildir, or a service that Apprise knows."""

import mailbox
import os
import smtplib
import ssl
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from alertd.config.settings import Mail as Server
from alertd.records.errors import AlertdError

Send = Callable[[str, bytes], None]
MAILDIR = "Maildir"
_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_TIMEOUT = 30.0


class Unavailable(AlertdError):
    """No mail can go out, so the whole queue waits."""


class Refused(AlertdError):
    """This one mail was refused."""

    def __init__(self, reason: str, *, permanent: bool = False, too_large: bool = False) -> None:
        super().__init__(reason)
        self.permanent, self.too_large = permanent, too_large


def password(server: Server) -> str:
    folder = os.environ.get("CREDENTIALS_DIRECTORY")
    names = [server.password_file.name] if server.password_file else []
    credentials = [Path(folder, name) for name in (*names, "smtp-password")] if folder else []
    path = next((path for path in credentials if path.exists()), server.password_file)
    if path is None:
        raise Unavailable("mail has a user but no password; set password_file")
    try:
        return path.read_text("utf-8-sig").strip("\r\n")
    except (OSError, UnicodeError) as error:
        raise Unavailable(
            f"{path}: cannot read the mail password: {getattr(error, 'strerror', 'not UTF-8 text')}"
        ) from error


def _refusal(code: int, reply: bytes | str) -> AlertdError:
    text = f"{code} {reply.decode(errors='replace') if isinstance(reply, bytes) else reply}"
    if code in (421, 530, 535) or "relay" in text.lower():  # our own set-up is at fault, not this mail
        return Unavailable(text)
    return Refused(text, permanent=code >= 500, too_large=code == 552 or "5.3.4" in text)


@contextmanager
def smtp(server: Server) -> Iterator[Send]:
    port = server.port or _PORTS[server.security]

    def send(recipient: str, message: bytes) -> None:
        try:
            client.sendmail(server.sender, [recipient], message)
        except smtplib.SMTPRecipientsRefused as error:
            raise _refusal(*error.recipients[recipient]) from error
        except smtplib.SMTPDataError as error:
            raise _refusal(error.smtp_code, error.smtp_error) from error
        except smtplib.SMTPSenderRefused as error:
            if error.smtp_code != 552:  # a size is refused here too
                raise
            raise _refusal(error.smtp_code, error.smtp_error) from error

    try:
        trust = ssl.create_default_context(cafile=server.ca_file) if server.security != "none" else None
        client = (
            smtplib.SMTP_SSL(server.host, port, timeout=_TIMEOUT, context=trust)
            if server.security == "tls"
            else smtplib.SMTP(server.host, port, timeout=_TIMEOUT)
        )
        with closing(client):
            if server.security == "starttls":
                client.starttls(context=trust)
            if server.user:
                client.login(server.user, password(server))
            yield send
            with suppress(OSError):
                client.quit()
    except UnicodeError as error:
        raise Unavailable(f"{server.host}:{port}: SMTP takes only ASCII in the login and password") from error
    except OSError as error:  # smtplib's own errors are among these
        raise Unavailable(f"{server.host}:{port}: {error}") from error


@contextmanager
def maildir(state: Path) -> Iterator[Send]:
    def send(_recipient: str, message: bytes) -> None:
        mailbox.Maildir(state / MAILDIR).add(message.replace(b"\r\n", b"\n"))

    yield send


def notify(address: str, title: str, text: str) -> None:
    from apprise import Apprise, NotifyFormat

    # Declared as plain text, Apprise escapes it for services that take markup.
    if not Apprise(address).notify(text, title, body_format=NotifyFormat.TEXT):
        raise Refused(f"the {address.partition(':')[0]} service did not accept it")
