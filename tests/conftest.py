import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from alertd.config.settings import Settings
from alertd.pipeline.engine import Engine
from alertd.store.database import Database
from benchmarks.data import sound
from benchmarks.rig import servers
from benchmarks.rig.basics import ffmpeg
from benchmarks.rig.daemon import Home
from benchmarks.rig.mail import MailServer
from tests.builders import EXAMPLE, ROOT

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("xdg"))


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("ALERTD_DATA"):
        pytest.skip("ALERTD_DATA names no real data")
    return Path(os.environ["ALERTD_DATA"]).absolute()


@pytest.fixture(scope="session")
def engine():
    with Engine(Settings()) as workers:
        yield workers


@pytest.fixture
def db(tmp_path):
    with Database(tmp_path / "state") as opened:
        yield opened


@pytest.fixture
def home(tmp_path):
    with Home(tmp_path) as folder:
        yield folder


@pytest.fixture
def mail():
    with MailServer() as server:
        yield server


@pytest.fixture(scope="session")
def speech():
    return sound(EXAMPLE)


@pytest.fixture(scope="session")
def radio_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("radio") / "bulletin.mp3"
    ffmpeg("-i", EXAMPLE, *servers.MP3, path)
    return path


@pytest.fixture(scope="session")
def replayed(tmp_path_factory):
    """The example newscast, replayed once: its folder and its segments."""
    folder = Home(tmp_path_factory.mktemp("replayed"), operator="operator@example.org")
    shutil.copy(ROOT / "examples/profiles/newsroom.yaml", folder.folder / "profiles")
    folder.profile("rival", {"name": "Secret interest", "mentions": "storm"})
    return folder, folder.lines("replay", EXAMPLE, "--json", "--channel", "Harbour News", "--aired", "2025-03-14 19:00")


@pytest.fixture
def archive(replayed, tmp_path):
    """A copy of that folder, free to change."""
    shutil.copytree(replayed[0].folder, tmp_path / "archive")
    with Home(tmp_path / "archive", operator="operator@example.org") as folder:
        yield folder
