import re
import ssl
from collections import Counter

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from alertd.archive import status
from alertd.delivery import courier
from alertd.delivery.transports import Unavailable
from alertd.store import coverage, outbox
from benchmarks.rig import servers
from benchmarks.rig.mail import MailServer
from tests.builders import Office, at, profile

BAKU = {"mentions": "Baku"}
NEWS = (
    "The envoy flew to Baku on Monday for talks about the border, and 12 prisoners were released before he"
    " landed at the airport."
)


def office(db, mail, *interests, settings=None, **more):
    return Office(db, profile(*interests or [BAKU], **more), mail=mail.settings, **settings or {})


def test_instant_fires_on_the_hit_and_the_rest_of_the_story_sends_nothing(db, mail):
    desk = office(db, mail, BAKU, {"name": "Whole", "query": "Baku NOT football"})
    recording = desk.recording()
    desk.hear("The envoy flew to Baku", recording)
    assert desk.deliver() == 1
    desk.hear(NEWS + " Baku again.", recording)
    assert desk.deliver() == 0
    outcome = desk.air(NEWS + " Baku again.", recording=recording)
    desk.deliver()
    assert [subject.partition(" on ")[0] for subject in mail.subjects] == ["Baku", "Whole"]
    assert db.column("SELECT story FROM alerts") == [outcome.story.id] * 2
    desk.hear("And in the weather, snow fell on Baku", recording, start=60)
    assert desk.deliver() == 1


def test_interests_that_match_together_share_a_mail(db, mail):
    desk = office(db, mail, BAKU, {"mentions": "border"})
    desk.air(NEWS)
    desk.deliver()
    assert mail.subjects == ["Baku, border on One: The envoy flew to Baku on Monday for tal"]
    assert "Fri 14 Mar 2025, 12:00 CET" in mail.received[0].body()


@pytest.mark.parametrize(
    ("again", "later", "mails"),
    [(NEWS, 3600, 0), (NEWS, 25 * 3600, 1), (NEWS.replace("12", "15"), 3600, 1),
    (NEWS.replace("were", "were not"), 3600, 1),
     (NEWS + " He has since been arrested and charged with spying for the other side.", 3600, 1)],
)  # fmt: skip
def test_a_repeat_is_held_back_for_a_day_unless_it_has_new_facts(db, mail, again, later, mails):
    desk = office(db, mail)
    desk.air(NEWS)
    desk.deliver()
    desk.now += later
    recording = desk.recording("Two")
    desk.hear(again, recording)
    desk.air(again, recording=recording)
    assert desk.deliver() == mails


def test_a_hit_that_the_first_airing_lacked_makes_it_no_repeat(db, mail):
    desk = office(db, mail)
    desk.air(NEWS.replace("Baku", "Paku"))
    assert desk.air(NEWS).story.repeat_of is None
    assert desk.deliver() == 1


def test_a_known_advert_does_not_alert_even_at_once(db, mail):
    desk = office(db, mail)
    desk.air(NEWS, kind="advert")
    recording = desk.recording()
    desk.hear(NEWS, recording)
    assert desk.air(NEWS, recording=recording).story.kind == "advert"
    assert desk.deliver() == 0


def test_old_matches_come_as_one_catch_up_digest(db, mail):
    desk = office(db, mail)
    for number in range(5):
        desk.air(f"Story {number} of Baku", ago=7 * 3600)
    assert (desk.deliver(), desk.deliver(130)) == (0, 1)
    assert mail.subjects == ["Catching up: 5 stories on Baku"]


def test_past_the_hourly_limit_alerts_are_bundled_within_five_minutes(db, mail):
    desk = office(db, mail, mails_per_hour=2)
    for number in range(95):
        desk.air(f"Story {number} of Baku " + "überlänge " * 40)
    assert (desk.deliver(), desk.deliver(200), desk.deliver(90)) == (2, 0, 3)
    assert sum(len(set(re.findall(r"Story (\d+)", received.body()))) for received in mail.received) == 95
    assert max(len(received.body("html").encode()) for received in mail.received) < 80_000


def test_quiet_hours_hold_mail_and_a_pause_drops_it(db, mail):
    desk = office(db, mail, quiet_hours="11:00-13:00")
    desk.air(NEWS)
    assert (desk.deliver(), desk.deliver(3500), desk.deliver(101)) == (0, 0, 1)
    outbox.pause(db, "desk", "desk@example.org", desk.now + 100)
    desk.air("More from Baku")
    assert (desk.deliver(), desk.deliver(200)) == (0, 0)


@pytest.mark.parametrize("start", ["2025-03-28 12:00", "2025-10-24 12:00"])
def test_each_alert_is_in_exactly_one_digest_across_restarts_and_clock_changes(db, mail, start):
    reader, now = profile(BAKU, deliver=["hourly", {"when": "daily 02:30", "to": "chief@example.org"}]), at(start)
    for number in range(140):
        desk = Office(db, reader, mail=mail.settings)  # nothing is kept in memory
        desk.now = now = now + 2500
        if number < 100:
            desk.air(f"Story {number} of Baku")
        desk.deliver()
    for recipient in ("desk@example.org", "chief@example.org"):
        bodies = [received.body() for received in mail.received if received.message["To"] == recipient]
        assert Counter(n for body in bodies for n in re.findall(r"(?m)^Story (\d+)", body)) == Counter(
            map(str, range(100))
        )
    assert len(bodies) == 4


def test_a_daily_digest_goes_out_empty_and_lists_gaps_and_every_airing(db, mail):
    desk = office(db, mail, deliver="daily 07:00")
    desk.deliver()
    desk.deliver(86_400)
    desk.air(NEWS)
    desk.air(NEWS, "Two")
    coverage.add_gap(db, coverage.Gap("One", desk.now, desk.now + 1200, "the stream has stalled"))
    desk.deliver(86_400)
    assert mail.subjects == ["Daily digest: no mentions", "Daily digest: 1 story on Baku"]
    assert re.search(r"One · .*\s+Two · .*\(repeat\)", mail.received[1].body())
    assert "for 20 min (the stream has stalled)" in mail.received[1].body("html")


def test_headers_on_the_wire_and_markup_stays_text(db, mail):
    desk = office(db, mail, {"name": "<i>Baku</i>", **BAKU}, settings={"web": {"url": "https://alertd.example.org/"}})
    desk.air(
        "<script>alert(1)</script> in Baku",
        "<b>Ö</b>",
        title="One\r\nBcc: x@example.org =?utf-8?q?=0D=0AX?= <img src=x>",
    )
    desk.deliver()
    (received,) = mail.received
    assert re.search(rb"\r\nList-Unsubscribe: <https://alertd.example.org/mail/\S{70,}>\r\n", received.raw)
    assert b"\r\nList-Unsubscribe-Post: List-Unsubscribe=One-Click\r\n" in received.raw
    assert (received.raw.isascii(), received.message["Bcc"], received.message["Date"].datetime.timestamp()) == (
        True,
        None,
        desk.now,
    )
    assert re.fullmatch(r"<\w{32}@example.org>", received.message["Message-ID"])
    assert not re.search("<script|<img src=x|<i>|<b>Ö", received.body("html"))
    assert "&lt;script&gt;" in received.body("html")
    assert "&amp;lt;" not in received.body("html")


def test_a_template_can_be_replaced_and_a_broken_one_loses_no_mail(db, mail, tmp_path):
    (tmp_path / "alert.subject.txt").write_text("Look: {{ item.alert.channel }}")
    (tmp_path / "alert.txt").write_text("{{ nonsense }}")
    desk = office(db, mail, settings={"templates": tmp_path})
    desk.air(NEWS)
    desk.deliver()
    assert (mail.subjects, "*Baku*" in mail.received[0].body()) == (["Look: One"], True)


def test_a_4xx_is_retried_with_one_message_id_and_a_5xx_is_given_up_visibly(db, mail):
    desk, tried = office(db, mail), []
    mail.refuse = lambda received: tried.append(received.raw) or ("451 later" if len(tried) < 3 else None)
    desk.air(NEWS)
    assert [desk.deliver(later) for later in (0, 5, 30, 30, 31)] == [0, 0, 0, 0, 1]
    assert (len(tried), len(set(tried))) == (3, 1)
    mail.refuse = lambda _: "550 no such user"
    desk.air("More from Baku")
    desk.deliver(1)
    assert status.gather(db, desk.settings, desk.now).undeliverable == ["desk@example.org: 550 no such user"]


def test_retries_end_after_five_days(db, mail):
    desk, mail.refuse = office(db, mail), lambda _: "451 later"
    desk.air(NEWS)
    states = [(desk.deliver(6 * 3600), outbox.tally(db)["failed"])[1] for _ in range(23)]
    assert (states[18], states[-1]) == (0, 1)


def test_an_outage_holds_the_queue_however_long_it_lasts(db, mail):
    desk = office(db, mail)
    desk.air(NEWS)
    mail.stop()
    with pytest.raises(Unavailable):
        desk.deliver()
    assert "refused" in status.gather(db, desk.settings, desk.now).mail_error
    mail.start()
    assert desk.deliver(9 * 86_400) == 1
    assert status.gather(db, desk.settings, desk.now).mail_error is None


def test_a_mail_that_is_too_large_goes_again_without_its_clip(archive):
    with MailServer(data_size_limit=120_000) as server:
        archive.configure(mail=server.settings)
        assert archive.call("replay", archive.rows("SELECT path FROM recordings")[0][0], "--send").returncode == 0
    assert len(server.received) == 5
    assert archive.rows("SELECT max(light) FROM mails") == [(1,)]


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_tls_is_verified_and_the_password_comes_from_a_credential(db, tmp_path, monkeypatch, security):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    options = (
        {"tls_context": context} if security == "starttls" else {"ssl_context": context, "auth_require_tls": False}
    )
    with MailServer(
        **options, authenticator=lambda *given: AuthResult(success=given[-1].password == b"right", handled=False)
    ) as server:

        def deliver(password, **more):
            (tmp_path / "smtp-password").write_text(password + "\n")
            return Office(
                db, profile(BAKU), mail={**server.settings, "security": security, "user": "alerts", **more}
            ).deliver()

        Office(db, profile(BAKU)).air(NEWS)
        with pytest.raises(Unavailable, match="CERTIFICATE_VERIFY_FAILED"):
            deliver("right")
        with pytest.raises(Unavailable, match="535"):
            deliver("wrong", ca_file=tmp_path / "ca.pem")
        assert deliver("right", ca_file=tmp_path / "ca.pem") == 1


def test_without_a_server_mail_goes_to_a_maildir(db):
    desk = Office(db, profile(BAKU))
    desk.air(NEWS)
    desk.deliver()
    assert "Subject: Baku on One" in next((db.state / "Maildir/new").iterdir()).read_text()


def test_notify_goes_through_the_same_outbox(db, mail):
    posted = []

    class Hook(servers.Files):
        def do_POST(self):
            posted.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(500 if len(posted) == 1 else 200)
            self.end_headers()

    with servers.serving(Hook) as hook:
        desk = office(db, mail, notify=hook.url.replace("http", "json"))
        desk.air(NEWS)
        desk.deliver()
        assert [
            courier.send_notifications(desk.composer, lambda time=time: desk.now + time) for time in (0, 1, 31, 99)
        ] == [0, 0, 1, 0]
    assert (b"Baku on One" in posted[1], len(mail.received)) == (True, 1)
