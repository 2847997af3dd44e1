"""The scheduler and the workers, and what a worker is asked to do."""

import asyncio
import logging
import pickle
import signal
from collections import OrderedDict
from pathlib import Path
from typing import Any

import dask
from distributed import Client, Scheduler, Worker
from msgspec.structs import replace

from alertd.config.settings import Settings
from alertd.media import ffmpeg
from alertd.pipeline import analysis, loading
from alertd.pipeline.cluster.trust import edition, security
from alertd.pipeline.workers import usable_cores
from alertd.records.errors import AlertdError, UsageError

log = logging.getLogger(__name__)
dask.config.set(
    {
        # No pages: they would be served without a certificate.
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
        "distributed.scheduler.worker-ttl": "30s",
        "distributed.worker.profile.enabled": False,
        "distributed.admin.large-graph-warning-threshold": "1GB",  # a block carries its video
    }
)
logging.getLogger("distributed").setLevel(logging.WARNING)
_NO_PAGES: dict[str, Any] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
_LISTS_KEPT = 16
_watch_lists: OrderedDict[str, tuple[str, ...]] = OrderedDict()


def watch(digest: str, names: tuple[str, ...]) -> None:
    """Earlier lists are kept for the blocks that are under way."""
    _watch_lists[digest] = names
    _watch_lists.move_to_end(digest)
    if len(_watch_lists) > _LISTS_KEPT:
        _watch_lists.popitem(last=False)
    log.info("Watching %d names", len(names))


def analyse(job: bytes, digest: str) -> bytes:
    """Job and evidence travel pickled, so that Dask does not search through them for tasks."""
    (block, brief), models = pickle.loads(job), Path(dask.config.get("alertd.models"))
    return pickle.dumps(analysis.analyse(block, replace(brief, models=models, names=_watch_lists[digest])))


async def _serve(node: Any, what: str) -> None:
    """Until a signal. A node that ends by itself has failed, and its service manager starts it again."""
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    try:
        await node
    except (OSError, RuntimeError) as error:
        raise AlertdError(f"the {what} cannot start: {error.__cause__ or error}") from error
    log.info("The %s is at %s", what, node.address)
    ends = [asyncio.create_task(node.finished()), asyncio.create_task(stopping.wait())]
    await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
    await node.close()
    if not stopping.is_set():
        raise AlertdError(f"the {what} has lost its cluster")


async def scheduler(settings: Settings) -> None:
    cluster = settings.needed_cluster
    host, port = cluster.scheduler
    await _serve(Scheduler(host=host, port=port, protocol="tls", security=security(cluster), **_NO_PAGES), "scheduler")


async def worker(settings: Settings) -> None:
    """It shows its edition as a Dask resource, so that a daemon of another edition can pass it over."""
    cluster, threads = settings.needed_cluster, settings.cores or usable_cores()
    keys = security(cluster)
    try:
        async with Client(cluster.address, security=keys, asynchronous=True, timeout=30) as client:
            theirs = await client.run_on_scheduler(edition)
    except OSError as error:
        raise AlertdError(f"{cluster.address}: no scheduler with this certificate answers") from error
    if theirs != edition():
        raise UsageError(f"refused: this worker has {edition()}, and the scheduler has {theirs}")
    ffmpeg.use(settings.ffmpeg)
    dask.config.set({"alertd.models": str(settings.models)})
    loading.speech_model(settings.models)
    loading.embedder(settings.models)
    options: dict[str, Any] = {"nthreads": threads, "resources": {edition(): threads}, "memory_limit": 0}
    await _serve(Worker(cluster.address, security=keys, death_timeout=30, **options, **_NO_PAGES), "worker")
