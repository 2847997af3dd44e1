"""A real scheduler and workers on loopback, each with its own folder."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.rig.basics import eventually, free_port, is_listening
from benchmarks.rig.daemon import Home


@dataclass
class Cluster:
    settings: dict[str, str]
    port: int
    scheduler: Home
    workers: list[Home]

    def start(self) -> None:
        self.scheduler.start("cluster", "scheduler")
        eventually(lambda: is_listening(self.port))
        for worker in self.workers:
            worker.log.unlink(missing_ok=True)
            worker.start("cluster", "worker")
        eventually(lambda: all("The worker is at" in worker.log.read_text() for worker in self.workers))


@contextmanager
def cluster(folder: Path, workers: int = 2) -> Iterator[Cluster]:
    """Each worker has one core. Nothing runs until `start`."""
    port = free_port()
    settings = {"scheduler": f"127.0.0.1:{port}", "certificate": str(folder / "cluster.pem")}
    with ExitStack() as stack:
        homes = [stack.enter_context(Home(folder / f"node-{n}", cluster=settings, cores=1)) for n in range(workers + 1)]
        homes[0].call("cluster", "certificate").check_returncode()
        yield Cluster(settings, port, homes[0], homes[1:])
