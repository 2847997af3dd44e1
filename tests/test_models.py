import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from alertd.config.settings import Settings
from alertd.daemon import checks
from alertd.inference import cache, graph, minilm, sessions
from alertd.pipeline.workers import LocalWorkers, WorkerLost
from alertd.records.errors import UsageError
from alertd.text.embedding import Embedder
from benchmarks.rig import servers
from benchmarks.rig.basics import free_port
from tests.builders import EXAMPLE


def test_an_interrupted_build_leaves_no_model_and_two_at_once_build_one(tmp_path, monkeypatch):
    build, builds = minilm.build, []

    def interrupted(source, target):
        (target / "encoder.onnx").write_bytes(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(minilm, "build", interrupted)
    with pytest.raises(KeyboardInterrupt):
        cache.ensure(cache.MEANING, tmp_path)
    assert not cache.MEANING.folder(tmp_path).exists()

    monkeypatch.setattr(minilm, "build", lambda *paths: builds.append(build(*paths)))
    with ThreadPoolExecutor(2) as pool:
        (folder,) = set(pool.map(cache.ensure, [cache.MEANING] * 2, [tmp_path] * 2))
    embed = Embedder(folder)
    assert len(builds) == 1
    assert (
        embed("The cat sits outside") @ embed("Die Katze sitzt draußen")
        > 0.9
        > 0.3
        > embed("The cat sits outside") @ embed("Shares fell")
    )


def test_without_a_network_cached_models_work_and_missing_ones_get_advice(home, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(home.folder / "empty"))
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    assert home.call("models", "fetch").returncode == 0
    done = home.call("transcribe", EXAMPLE, "--models", home.folder / "none")
    assert (done.returncode, "--models DIR" in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_a_hub_timeout_of_years_is_usable(home, monkeypatch):
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "1500000000")
    monkeypatch.setenv("HF_HUB_CACHE", str(home.folder / "empty"))
    with servers.files(home.folder) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        home.call("models", "fetch", "--models", home.folder / "none")
    assert any(cache.SPEECH.repository in path for path, _ in hub.requests)


def test_a_model_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match="cannot build"):
        cache.ensure(cache.MEANING, tmp_path / "file/models")


def test_telemetry_is_off_before_the_libraries_are_imported():
    code = (
        "import alertd.inference, os, sys;"
        " print(os.environ['ORT_DISABLE_TELEMETRY'], os.environ['HF_HUB_DISABLE_TELEMETRY'], 'onnxruntime'"
        " in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["1", "1", "False"]


@pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind stands in for a processor without VNNI")
def test_int8_products_are_exact_without_vnni(tmp_path):
    graph.write_probe(tmp_path)
    code = (
        "import sys, numpy, pathlib; from alertd.inference.sessions import *; folder = pathlib.Path(sys.argv[1]);"
        "print(round(float(Session(folder / 'probe.onnx')(ones=numpy.ones((64, 64), 'f'))[0].min())),"
        " saturates(folder))"
    )
    assert (
        subprocess.check_output(
            ["valgrind", "-q", "--tool=none", sys.executable, "-c", code, tmp_path], text=True
        ).split()[0]
        == "64"
    )


@pytest.mark.parametrize(("saturates", "level"), [(False, "ok"), (True, "note")])
def test_a_processor_without_vnni_is_sized_for_fewer_channels(tmp_path, monkeypatch, saturates, level):
    monkeypatch.setattr(sessions, "saturates", lambda _: saturates)
    channels = [{"name": f"Radio {number}", "url": f"http://127.0.0.1/{number}.mp3"} for number in range(20)]
    settings = Settings.model_validate({"channels": channels, "cores": 2, "state": tmp_path, "profiles": tmp_path})
    (load,) = (finding for finding in checks.run(settings, connect=False) if "cores busy" in finding.text)
    assert (load.level, "without VNNI" in load.text) == (level, saturates)


def test_a_worker_that_dies_fails_its_jobs_and_is_replaced():
    with LocalWorkers(2) as workers:
        first, job = workers.submit(os.getpid).result(), workers.submit(time.sleep, 30)
        time.sleep(0.2)
        os.kill(first, signal.SIGKILL)
        with pytest.raises(WorkerLost):
            job.result()
        assert workers.submit(os.getpid).result() != first
