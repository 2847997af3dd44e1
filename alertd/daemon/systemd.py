"""The sd_notify protocol: readiness, reloading and the watchdog."""

import os
import socket
import time
from contextlib import suppress


def notify(*lines: str) -> None:
    """Does nothing outside systemd."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.settimeout(1)
            channel.sendto("\n".join(lines).encode(), "\0" + address[1:] if address[0] == "@" else address)


def reloading() -> None:
    notify("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")


def watchdog_interval() -> float:
    """Seconds between two signs of life."""
    return min(10.0, int(os.environ.get("WATCHDOG_USEC") or 10**8) / 1e6 / 3)
