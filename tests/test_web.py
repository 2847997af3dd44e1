import re
import shutil
import time

import feedparser
import httpx
import pytest

from alertd.delivery.links import Links
from alertd.store.database import Database
from benchmarks.rig.basics import eventually, is_listening
from benchmarks.rig.daemon import Home
from benchmarks.rig.mail import MailServer
from tests.builders import EXAMPLE

HOSTILE = '<script>alert(1)</script> <img src=x onerror="y"> chess \x01 title'


@pytest.fixture(scope="module")
def site(replayed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "home"
    shutil.copytree(replayed[0].folder, folder)
    with MailServer() as mail, Home(folder, operator="operator@example.org", mail=mail.settings) as home:
        home.configure(web={**home.web, "url": home.url})
        (folder / "hostile.txt").write_text(HOSTILE)
        home.lines("replay", EXAMPLE, "--json", "--send")
        home.lines("replay", "hostile.txt", "--json", "--channel", "<u>x</u>", "--aired", "2025-03-14")
        home.start("web")
        eventually(lambda: is_listening(int(home.url.rpartition(":")[2])))
        with Database(home.state) as db:
            home.links, home.mail = Links(db.secret(), home.url), mail
        yield home


def client(site, user=None):
    email = f"{user or 'operator'}@example.org"
    headers = (
        {} if user is None else {"Authorization": f"Bearer {site.links.sign('session', time.time(), user, email)}"}
    )
    return httpx.Client(base_url=site.url, headers=headers, timeout=60)


def alert(site, interest):
    return site.rows("SELECT id, story FROM alerts WHERE interest = ?", interest)[0]


def test_without_a_link_or_sign_in_everything_but_health_is_refused(site):
    number, story = alert(site, "Chess")
    described = client(site, "").get("/api/openapi.json").json()["paths"]
    calls = [
        (method, re.sub(r"\{number}", str(number), path).replace("{name}", story))
        for path, own in described.items()
        for method in own
    ]
    pages = [
        "/",
        "/search?q=chess",
        "/search.csv?q=chess",
        "/day",
        "/status",
        "/api/openapi.json",
        "/feed/x",
        "/clips/x",
        "/mail/x",
        "/sign-in/x",
    ]
    pages += [
        f"/stories/{name}{part}"
        for name in (story, f"alert-{number}", "none")
        for part in ("", "/media", "/subtitles.vtt")
    ]
    calls += [
        *(("get", page) for page in pages),
        ("post", f"/alerts/{number}/mark"),
        ("post", f"/stories/{story}/clips"),
        ("post", "/mail/x"),
        ("post", "/clips/x/delete"),
    ]
    with client(site) as stranger:
        assert {call: code for call in calls if (code := stranger.request(*call).status_code) not in (401, 403)} == {}
        assert (len(described) >= 8, stranger.get("/health").text) == (True, "ok")


def test_a_mails_link_opens_its_story_alone_until_it_expires(site):
    (number, story), (other_number, other) = alert(site, "Chess"), alert(site, "Pay disputes")
    key, old = (site.links.sign("story", time.time() - age, str(number), "newsroom") for age in (0, 31 * 86_400))
    tries = [
        (story, key),
        (f"alert-{number}", key),
        (other, key),
        (f"alert-{other_number}", key),
        (story, old),
        (story, key[:-2]),
    ]
    with client(site) as reader:
        assert [reader.get(f"/stories/{name}", params={"key": own}).status_code for name, own in tries] == [
            200,
            200,
            401,
            401,
            401,
            401,
        ]
        assert reader.get("/api/alerts", headers={"Authorization": f"Bearer {key}"}).status_code == 401


def test_nobody_sees_anothers_interests_or_alerts(site):
    number, story = alert(site, "Secret interest")
    with client(site, "newsroom") as reader:
        assert not any(
            "Secret" in reader.get(page).text
            for page in ("/", "/api/alerts", f"/stories/{story}", f"/stories/alert-{number}", "/search?q=storm")
        )
        assert reader.post(f"/api/alerts/{number}/mark", json={"relevant": False}).status_code == 404
        assert [reader.get(page).status_code for page in ("/status", "/api/status")] == [403, 403]
    assert "Secret" in client(site, "rival").get("/").text
    assert client(site, "").get("/api/status").json()["outbox"]["sent"] >= 5


def test_markup_stays_text_in_pages_and_the_feed(site):
    with client(site, "newsroom") as reader:
        story = reader.get("/api/search", params={"q": "onerror"}).json()[0]["id"]
        pages = [
            reader.get(page)
            for page in ("/", f"/stories/{story}", "/search?q=onerror", "/search?q=<u>+AND", "/day?channel=<u>x</u>")
        ]
        assert not any(re.search("<script>a|<img src=x|<u>", page.text) for page in pages)
        assert all(
            "&lt;" in page.text and "default-src 'self'" in page.headers["content-security-policy"] for page in pages
        )
    feed = feedparser.parse(httpx.get(site.url + re.search(r'href="(/feed/[^"]+)', pages[0].text)[1]).content)
    assert (feed.bozo, len(feed.entries), sum("<script>" in entry.summary for entry in feed.entries)) == (False, 6, 1)


def test_sign_in_by_mail_is_limited_and_tells_nothing(site):
    before = len(site.mail.received)
    with client(site) as visitor:
        answers = {
            visitor.post("/sign-in", data={"email": email}).text
            for email in ["nobody@example.org", *["Rival@example.org"] * 8]
        }
        eventually(lambda: len(site.mail.received) == before + 5)
        link = re.search(r"http\S+", site.mail.received[-1].body())[0]
        assert (len(answers), visitor.get(link).status_code, visitor.get("/").status_code) == (1, 200, 401)
        assert visitor.post(link, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
        assert "Alerts for rival" in visitor.post(link, follow_redirects=True).text
        assert visitor.post("/sign-in", data={"email": "x" * 70_000}).status_code == 413
    assert len(site.mail.received) == before + 5


def test_only_a_post_unsubscribes(site):
    address = str(
        next(m for m in site.mail.received if m.subject.startswith("Secret")).message["List-Unsubscribe"]
    ).strip("<>")
    assert (
        "Your mail is on" in httpx.get(address).text,
        site.rows("SELECT * FROM pauses WHERE profile = 'rival'"),
    ) == (True, [])
    assert "You have unsubscribed" in httpx.post(address, data={"List-Unsubscribe": "One-Click"}).text
    assert site.rows("SELECT until FROM pauses WHERE profile = 'rival'") == [(float("inf"),)]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_from_the_mail_to_playback_search_a_clip_feedback_and_unsubscribing(site):
    from playwright.sync_api import expect, sync_playwright

    received = next(m for m in site.mail.received if "CHESS" in m.subject)
    flags = [
        "--autoplay-policy=no-user-gesture-required",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with sync_playwright() as driver:
        page, strays = driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page(), []
        page.on(
            "request", lambda request: request.url.startswith((site.url, "cid:", "data:")) or strays.append(request.url)
        )
        page.on("pageerror", lambda error: strays.append(error))
        page.set_content(received.body("html"))
        page.get_by_text("Play from just before").click()
        hit = page.locator("#transcript span:has(mark)").first
        page.wait_for_selector("#transcript .now mark", timeout=60_000)
        assert page.evaluate("document.querySelector('video').played.start(0)") == pytest.approx(
            max(0, float(hit.get_attribute("data-start")) - 3), abs=0.2
        )
        last = page.locator("#transcript span").last
        page.evaluate("document.querySelector('video').pause()")
        last.click()
        expect(last).to_have_class("now")

        page.goto(site.call("link", "newsroom").stdout.strip())
        page.get_by_role("button", name="Sign in as newsroom").click()
        page.locator("article", has_text="Pay disputes").get_by_role("button", name="Not relevant").click()
        expect(page.locator("[aria-pressed=true]")).to_have_text("Not relevant")
        page.get_by_role("link", name="Search").click()
        page.get_by_role("searchbox").fill('"picket line"')
        page.keyboard.press("Enter")
        page.get_by_role("link", name="DOCK WORKERS").click()
        page.locator("#transcript p").nth(1).select_text()
        expect(page.locator("[name=start]")).not_to_have_value("0")
        with page.expect_download(timeout=60_000) as download:
            page.get_by_role("button", name="Save clip").click()
        assert download.value.path().read_bytes() == next((site.state / "clips").iterdir()).read_bytes()

        page.goto("about:blank")
        page.set_content(received.body("html"))
        page.get_by_text("Pause or unsubscribe").click()
        page.get_by_role("button", name="Unsubscribe").click()
        expect(page.get_by_role("heading")).to_have_text("You have unsubscribed")
    assert (strays, site.rows("SELECT interest, relevant FROM marks")) == ([], [("Pay disputes", 0)])
