"""Serves the pages on a thread."""

import socket
from threading import Thread
from typing import Self

import uvicorn

from alertd.records.errors import UsageError
from alertd.web.app import create
from alertd.web.site import Site


class Server:
    def __init__(self, site: Site) -> None:
        self._address = site.settings().web.listen
        # No access log: addresses hold keys.
        self._server = uvicorn.Server(
            uvicorn.Config(
                create(site), log_config=None, access_log=False, server_header=False, timeout_graceful_shutdown=1
            )
        )

    def __enter__(self) -> Self:
        host, port = self._address
        try:
            listener = socket.create_server(self._address, family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            raise UsageError(f"cannot serve the pages on {host}:{port}: {error.strerror}") from error
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.thread = Thread(target=self._server.run, args=([listener],), name="web", daemon=True)
        self.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        self.thread.join(2)
