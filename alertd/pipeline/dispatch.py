"""What becomes of a replay's alerts: previews, or with `--send` mails."""

from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

from alertd.archive.status import undeliverable
from alertd.config.settings import Settings
from alertd.delivery import courier, policy, previews, sorter, transports
from alertd.delivery.compose import Composer
from alertd.delivery.rendering import counted
from alertd.pipeline.desk import Desk
from alertd.records.alerts import Alert, Outcome
from alertd.store import outbox
from alertd.store.database import Database

_LISTED = 10
_WAITING = 64


class Dispatch:
    def __init__(self, db: Database, settings: Settings, desk: Desk) -> None:
        self._db, self._settings, self._desk, self._began = db, settings, desk, desk.clock()
        self._writer = ThreadPoolExecutor(1)  # cutting a clip must not keep the workers waiting
        self._previews: list[Future[Path]] = []

    def _preview(self, recipient: str, alerts: list[Alert]) -> Path:
        with Database(self._db.state) as db:
            return previews.save(
                Composer(db, self._settings, self._desk.matcher.profiles), recipient, alerts, self._desk.clock()
            )

    def take(self, outcome: Outcome) -> None:
        matcher, due = self._desk.matcher, []
        for alert in outcome.alerts if self._desk.mode == "preview" else ():
            key = alert.match.profile, alert.match.interest
            recipients = policy.prompt_recipients(matcher.profiles[key[0]], matcher.interests[key])
            due += [((key[0], recipient), alert) for recipient in recipients if not alert.match.held_back]
        for (_, recipient), group in groupby(sorted(due, key=lambda entry: entry[0]), lambda entry: entry[0]):
            self._previews.append(self._writer.submit(self._preview, recipient, [alert for _, alert in group]))
            if len(self._previews) > _WAITING:
                self._previews[-_WAITING].result()

    def finish(self) -> tuple[str, list[str]]:
        """What was done, and what went wrong."""
        if self._desk.mode == "send":
            return self._send()
        paths = [job.result() for job in self._previews]
        if not paths:
            return "No mail is due.", []
        listed = [f"  {path}" for path in paths[:_LISTED]] + [f"  and more in {self._db.state / previews.FOLDER}"] * (
            len(paths) > _LISTED
        )
        return "\n".join(
            [f"Saved {counted(len(paths), 'mail')}, each with an .html preview; --send sends them:", *listed]
        ), []

    def _send(self) -> tuple[str, list[str]]:
        db, settings, clock = self._db, self._settings, self._desk.clock
        composer, problems = Composer(db, settings, self._desk.matcher.profiles), []
        sorter.sort(db, composer.profiles, settings.zone, clock(), digests=False, flush=True)
        before = outbox.tally(db)["sent"]
        try:
            courier.send_notifications(composer, clock)
            courier.send_mail(composer, clock)
        except transports.Unavailable as error:
            problems.append(f"Mail cannot be sent: {error}")
        problems += undeliverable(db, self._began)
        tally, held = outbox.tally(db), len(outbox.owed(db, clock()))
        way = f"through {settings.mail.host}" if settings.mail else f"to {db.state / transports.MAILDIR}"
        summary = f"Sent {counted(tally['sent'] - before, 'mail')} {way}."
        if held:
            summary += f" Quiet hours hold {counted(held, 'alert')}, for the daemon or the next --send."
        if tally["waiting"]:
            problems.append(
                f"{counted(tally['waiting'], 'mail')} still in the outbox; the daemon or the next --send tries again."
            )
        return summary, problems
