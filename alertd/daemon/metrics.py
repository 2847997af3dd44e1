"""The status, for Prometheus."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from alertd.archive import status
from alertd.records.errors import UsageError
from alertd.store.database import Database
from alertd.web.site import Site


def _gauge(name: str, meaning: str, label: str, values: dict[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"alertd_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


class _Status(Collector):
    def __init__(self, site: Site) -> None:
        self._site = site

    def collect(self) -> Iterator[Metric]:
        with Database(self._site.state) as db:
            now = status.gather(db, self._site.settings(), self._site.clock())
        yield _gauge(
            "channel_down",
            "1 while it should be monitored and is not",
            "channel",
            {c.name: c.state == "down" for c in now.channels},
        )
        yield _gauge(
            "backlog_seconds", "Recorded and not yet analysed", "channel", {c.name: c.backlog for c in now.channels}
        )
        yield _gauge("outbox", "Mails by state, and alerts held for a later mail", "state", {**now.outbox})
        yield GaugeMetricFamily("alertd_mail_outage", "1 while no mail can go out", bool(now.mail_error))
        yield GaugeMetricFamily("alertd_disk_free_bytes", "Free in the state folder", now.disk_free)
        yield GaugeMetricFamily("alertd_configuration_problems", "Mistakes in settings and profiles", len(now.problems))
        yield GaugeMetricFamily("alertd_healthy", "1 while every loop is making progress", self._site.healthy())


@contextmanager
def serving(site: Site) -> Iterator[None]:
    registry, (host, port) = CollectorRegistry(), site.settings().web.metrics
    registry.register(_Status(site))
    ProcessCollector(registry=registry)
    try:
        server, _ = start_http_server(port, host, registry)
    except OSError as error:
        raise UsageError(f"cannot serve metrics on {host}:{port}: {error.strerror}") from error
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()
