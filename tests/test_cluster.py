"""With a real scheduler and workers on loopback."""

import asyncio
import json
import socket
import ssl
import stat
from pathlib import Path

import pytest

from alertd.config import settings
from alertd.ingest.cutter import cut
from alertd.pipeline.cluster import nodes
from alertd.pipeline.engine import Engine
from alertd.records.errors import UsageError
from benchmarks.rig.basics import eventually
from benchmarks.rig.cluster import cluster
from tests.builders import EXAMPLE


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster")) as own:
        own.start()
        yield own


def settings_of(node):
    return settings.load(node.folder / "alertd.yaml")


def test_a_replay_gives_what_a_local_one_does_and_sends_the_watch_list_once(running, replayed, archive):
    archive.configure(cluster=running.settings)
    place = "--channel", "Harbour News", "--aired", "2025-03-14 19:00"
    done = archive.call("replay", EXAMPLE, "--json", "--state", "spread", *place)
    assert [*map(json.loads, done.stdout.splitlines())] == replayed[1]
    assert "local" not in done.stderr
    assert [worker.log.read_text().count("Watching") for worker in running.workers] == [1, 1]


@pytest.mark.parametrize("stranger", [False, True])
def test_a_client_without_the_certificate_is_refused(running, home, stranger):
    context = ssl.create_default_context(cafile=running.settings["certificate"])
    context.check_hostname = False
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if stranger:
        home.configure(cluster={"scheduler": running.settings["scheduler"]})
        context.load_cert_chain(home.call("cluster", "certificate").stdout.strip())
    with (
        pytest.raises((ssl.SSLError, ConnectionResetError)),
        context.wrap_socket(socket.create_connection(("127.0.0.1", running.port), 10)) as connection,
    ):
        connection.recv(1)


def test_a_worker_of_another_edition_is_refused_and_gets_no_work(running, monkeypatch):
    own = settings_of(running.workers[0])
    monkeypatch.setattr("alertd.pipeline.cluster.trust.version", lambda _: "0")
    with Engine(own, spread=True) as engine:
        assert engine.slots == own.cores == 1
    with pytest.raises(UsageError, match="refused: this worker has alertd 0,"):
        asyncio.run(nodes.worker(own))


def test_the_certificate_is_private_and_is_never_replaced(running):
    path = Path(running.settings["certificate"])
    before, again = path.read_bytes(), running.scheduler.call("cluster", "certificate")
    assert (again.returncode, path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (2, before, 0o600)


def test_killing_a_worker_and_then_the_scheduler_changes_no_result(running, engine, speech):
    blocks = [*cut([speech])][:4]
    expected = [job.result() for job in [engine.analyse(block, None, ("Baku",)) for block in blocks]]
    with Engine(settings_of(running.scheduler), spread=True) as spread:
        assert spread.slots == 2
        for node in (running.workers[0], running.scheduler):
            jobs = [spread.analyse(block, None, ("Baku",)) for block in blocks]
            jobs[0].result(60)
            node.stop(kill=True)
            assert [job.result(60) for job in jobs] == expected
        assert running.workers[1].process.wait(60) == 1
        running.start()
        assert eventually(lambda: spread.slots == 2)
