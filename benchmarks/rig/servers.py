"""HTTP servers for streams and files, Icecast, and encoders that feed them."""

import os
import ssl
import struct
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from http.client import parse_headers
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import StreamRequestHandler
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import numpy as np

from benchmarks.rig.basics import FFMPEG, eventually, free_port, is_listening

BITRATE = 48_000
MP3 = ["-vn", "-ac", "1", "-ar", "24000", "-b:a", BITRATE, "-write_xing", "0", "-id3v2_version", "0"]


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        self.server.requests.append((self.path, self.headers))  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Served:
    url: str
    requests: list[Any]


@contextmanager
def serving(handler: Callable[..., StreamRequestHandler], tls: ssl.SSLContext | None = None) -> Iterator[Served]:
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.requests, server.handle_error = [], lambda *_: None  # type: ignore[attr-defined, method-assign]
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield Served(f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}", server.requests)  # type: ignore[attr-defined]
        finally:
            server.shutdown()


def files(folder: Path, tls: ssl.SSLContext | None = None) -> Any:
    return serving(partial(Files, directory=str(folder)), tls)


@dataclass
class Radio:
    """Plays MP3 of a constant bit rate whether or not anyone listens, and then stays connected and sends nothing."""

    data: bytes
    speed: float = 1.0
    burst: float = 4.0  # seconds from the past that a new listener gets at once
    stalled: bool = False
    began: float = field(default_factory=time.time)
    pause: float = 0.1  # seconds between two writes
    hang_ups: int = 0  # raising it drops every listener

    def reached(self) -> int:
        return min(len(self.data), int((time.time() - self.began) * self.speed * BITRATE / 8))

    def play(self, request: BaseHTTPRequestHandler) -> None:
        request.send_response(200)
        request.send_header("Content-Type", "audio/mpeg")
        request.end_headers()
        sent, hang_ups = max(0, self.reached() - int(self.burst * BITRATE / 8)), self.hang_ups
        with suppress(OSError):
            while hang_ups == self.hang_ups:
                reached = self.reached()
                request.wfile.write(b"" if self.stalled else self.data[sent:reached])
                sent = reached
                time.sleep(self.pause)

    def serve(self) -> Any:
        return serving(type("Listener", (Files,), {"do_GET": lambda request: self.play(request)}))


def from_the_start(data: bytes, burst: float = 4.0) -> Any:
    """A radio whose programme begins anew for each listener."""

    def play(request: BaseHTTPRequestHandler) -> None:
        Radio(data, burst=burst + 9, began=time.time() - burst, pause=0.4).play(request)

    return serving(type("Listener", (Files,), {"do_GET": play}))


@contextmanager
def encoder(*arguments: object) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([*FFMPEG, *map(str, arguments)], stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def icecast() -> Iterator[int]:
    """Debian's icecast2, and its port. Sources log in as source:test."""
    port = free_port()
    owner = "<security><changeowner><user>nobody</user><group>nogroup</group></changeowner></security>" * (
        os.geteuid() == 0
    )
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        (config := Path(folder, "icecast.xml")).write_text(
            f"<icecast><limits><sources>100</sources><clients>300</clients><burst-size>16384</burst-size></limits>{owner}"
            f"<authentication><source-password>test</source-password></authentication><hostname>localhost</hostname>"
            f"<listen-socket><port>{port}</port><bind-address>127.0.0.1</bind-address></listen-socket>"
            f"<paths><logdir>{folder}</logdir><webroot>{folder}</webroot><adminroot>{folder}</adminroot></paths>"
            "<logging><accesslog>-</accesslog><errorlog>-</errorlog></logging></icecast>"
        )
        with subprocess.Popen(
            ["icecast2", "-c", config], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as server:
            try:
                eventually(lambda: is_listening(port), 10)
                yield port
            finally:
                server.kill()


def to_hls(source: list[object], playlist: Path) -> Any:
    """`source` is ffmpeg's arguments for the inputs and codecs."""
    paced = [part for argument in source for part in (["-re", argument] if argument == "-i" else [argument])]
    return encoder(*paced, "-f", "hls", "-hls_time", 4, "-hls_flags", "delete_segments", playlist)


def to_icecast(source: Path, port: int, mount: str) -> Any:
    address = f"icecast://source:test@127.0.0.1:{port}/{mount}"
    return encoder("-re", "-i", source, "-c", "copy", "-content_type", "audio/mpeg", "-f", "mp3", address)


@contextmanager
def rtsp(pcm: bytes) -> Iterator[str]:
    """Just enough of an RTSP server to play 16 kHz samples over its own connection, at four times their pace."""
    session = "v=0\r\ns=Test\r\nt=0 0\r\nm=audio 0 RTP/AVP 96\r\na=rtpmap:96 L16/16000/1\r\na=control:audio\r\n"

    class Player(StreamRequestHandler):
        def handle(self) -> None:
            while line := self.rfile.readline():
                body, headers = session * line.startswith(b"DESCRIBE"), parse_headers(self.rfile)
                answer = (
                    f"RTSP/1.0 200 OK\r\nCSeq: {headers['CSeq']}\r\nSession: 1\r\nTransport:"
                    " RTP/AVP/TCP;interleaved=0-1\r\n"
                )
                self.wfile.write(f"{answer}Content-Length: {len(body)}\r\n\r\n{body}".encode())
                for number in range(len(pcm) // 1280) if line.startswith(b"PLAY") else ():
                    samples = np.frombuffer(pcm, "<i2", 640, 1280 * number).astype(">i2").tobytes()
                    self.wfile.write(
                        struct.pack(">cBHBBHII", b"$", 0, 12 + 1280, 0x80, 96, number, 640 * number, 1) + samples
                    )
                    time.sleep(0.01)

    with serving(Player) as served:
        yield served.url.replace("http", "rtsp") + "/live"
