import os
import shutil

import pytest

from alertd.config.settings import Channel
from alertd.pipeline.intake import Feed, Folder
from alertd.records.errors import InputError
from benchmarks.rig import servers
from tests.builders import BERLIN, Office, at, profile
from tests.test_daemon import analyse_all


@pytest.fixture
def feed(db, engine, tmp_path, mail):
    desk, items, reports = Office(db, profile({"mentions": ["Baku", "chess"]}), mail=mail.settings), [], []
    with servers.files(tmp_path) as served:
        source = Feed(
            Channel(name="Wire", feed=f"{served.url}/feed.xml", largest_enclosure="1MB"), engine, lambda: desk.desk
        )

        def publish(*new):
            items[:0] = new
            (path := tmp_path / "feed.xml").write_text(
                f"<rss version='2.0'><channel>{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"
            )
            os.utime(path, (1e9 + len(items),) * 2)
            source.poll(db, desk.now, lambda _, text: reports.append(text))
            return desk.deliver()

        publish("<title>Old news from Baku</title>")
        yield publish, served, reports, desk


def test_only_new_items_alert_once_and_polls_are_conditional(feed, mail):
    publish, served, _, _ = feed
    item = (
        "<guid>1</guid><title>Talks</title><description>&lt;p&gt;In &lt;b&gt;Baku&lt;/b&gt; &amp;amp;"
        " Oslo&lt;script&gt;x()&lt;/script&gt;&lt;/p&gt;</description>"
    )
    assert [publish(item), publish(), publish(item.replace("Talks", "Talks, updated"))] == [1, 0, 0]
    assert (mail.subjects, "In *Baku* & Oslo\r\n" in mail.received[0].body()) == (["Baku on Wire: Talks"], True)
    assert all(headers["If-Modified-Since"] for _, headers in served.requests[1:])


def test_an_episode_is_downloaded_and_analysed(feed, db, engine, radio_file, tmp_path):
    publish, _, _, desk = feed
    shutil.copy(radio_file, tmp_path / "one.mp3")
    publish("<title>Episode</title><enclosure url='one.mp3' type='audio/mpeg'/>")
    assert (analyse_all(db, desk, engine), desk.deliver()) == ([], 1)


def test_a_feed_cannot_lead_to_a_local_file_a_private_address_or_a_huge_download(
    feed, db, engine, radio_file, tmp_path
):
    publish, _, reports, desk = feed
    (tmp_path / "huge.mp3").write_bytes(bytes(2_000_000))
    (tmp_path / "list.mp3").write_text(
        f"#EXTM3U\n#EXT-X-TARGETDURATION:99\n#EXTINF:99,\n{radio_file}\n#EXT-X-ENDLIST\n"
    )
    with servers.files(radio_file.parent) as inner:
        addresses = (
            f"file://{radio_file}",
            f"{inner.url}/{radio_file.name}",
            inner.url.replace("127.0.0.1", "localhost"),
            "huge.mp3",
            "list.mp3",
        )
        publish(*(f"<title>{n}</title><enclosure url='{url}' type='audio/mpeg'/>" for n, url in enumerate(addresses)))
    assert not inner.requests
    assert sorted(report.rpartition(" is ")[2] for report in reports) == [
        "3: larger than the limit of 1,000,000 bytes",
        "a private address",
        "a private address",
        "not a web address",
    ]
    assert (len(analyse_all(db, desk, engine)), desk.deliver()) == (1, 0)


def test_a_page_that_is_no_feed_says_so(db, engine, tmp_path):
    (tmp_path / "page.html").write_text("<html><body>Hello</body></html>")
    with servers.files(tmp_path) as served, pytest.raises(InputError, match="not an RSS or Atom feed"):
        Feed(Channel(name="Wire", feed=f"{served.url}/page.html"), engine, None).poll(db, 0, print)


def test_a_dropped_file_is_taken_once_it_has_stopped_growing(db, tmp_path, radio_file):
    (folder := tmp_path / "drop").mkdir()
    source, path = (
        Folder(Channel(name="Drop", folder=folder, name_pattern="%Y%m%d-%H%M"), BERLIN),
        folder / "news-20250314-1900.mp3",
    )

    def taken(now):
        source.poll(db, now, print)
        return db.column("SELECT aired FROM recordings")

    path.write_bytes(radio_file.read_bytes()[:9000])
    assert taken(0) == []
    shutil.copy(radio_file, path)
    assert [taken(11), taken(22), taken(40)] == [[], [at("2025-03-14 19:00")], [at("2025-03-14 19:00")]]
