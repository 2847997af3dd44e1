"""Starts ffmpeg, drains what it says, and makes sure that it ends."""

import ctypes
import os
import re
import signal
import ssl
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from threading import Thread
from typing import IO, Any, Self, cast

import ffmpeg
import imageio_ffmpeg

from alertd.records.errors import InputError, UsageError

#: What a stream of each scheme may open in turn. No playlist can name a local file.
PROTOCOLS = {
    "http": "http,https,tcp,tls,crypto,httpproxy",
    "https": "http,https,tcp,tls,crypto,httpproxy",
    "rtsp": "rtsp,rtp,udp,tcp",
    "rtsps": "rtsp,rtp,udp,tcp,tls",
    "srt": "srt",
    "udp": "udp",
    "rtp": "rtp,udp",
}
#: Containers that cannot refer to other files, which is what a stranger's file must be.
PLAIN_FORMATS = "aac,ac3,aiff,asf,avi,caf,eac3,flac,flv,loas,matroska,mov,mp3,mpeg,mpegts,mxf,ogg,wav,wtv"
_SPEAKER = re.compile(r"^(\[[^\]]* @ 0x[0-9a-f]+\] )+")
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def use(program: Path | None) -> None:
    """Selects another ffmpeg, for this process and its workers."""
    if program:
        os.environ["IMAGEIO_FFMPEG_EXE"] = str(program)


def redact(text: str) -> str:
    """Without the logins and query strings of any addresses in it."""
    return re.sub(r"(://[^\s?]*)\?[^\s'\"]+", r"\1?…", re.sub(r"://\S*@", "://…@", text))


def file_options(*, trusted: bool = True) -> dict[str, str]:
    return {"protocol_whitelist": "file,crypto", **({} if trusted else {"format_whitelist": PLAIN_FORMATS})}


def file_address(path: Path) -> str:
    """So that no name can pass for an option or a protocol."""
    return f"file:{path.absolute()}"


def file_input(path: Path, **options: object) -> Any:
    """ffmpeg-python takes a name that is not UTF-8 only as bytes."""
    return ffmpeg.input(os.fsencode(file_address(path)), **options)


def trusted_certificates(named: Path | None) -> str:
    """The bundled ffmpeg does not know where this system keeps them."""
    import certifi

    return str(named or ssl.get_default_verify_paths().cafile or certifi.where())


def _die_with_parent() -> None:
    if _prctl:
        _prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG


class Process:
    """A running ffmpeg.

    It has its own session, so that Ctrl-C cannot end it in a way that looks like the media's end.
    """

    def __init__(
        self,
        command: Any,
        *,
        level: str = "error",
        folder: Path | None = None,
        environment: Mapping[str, str] | None = None,
        lasting: bool = False,
        listener: Callable[[str], None] | None = None,
    ) -> None:
        """`command` is an ffmpeg-python output, or arguments. A `lasting` one is killed if the calling thread dies."""
        arguments = list(command) if isinstance(command, Sequence) else command.get_args()
        program = imageio_ffmpeg.get_ffmpeg_exe()
        self.lines: deque[str] = deque(maxlen=20)
        try:
            self._child = subprocess.Popen(
                [program, "-nostdin", "-hide_banner", "-nostats", "-y", "-loglevel", level, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder,
                env={**os.environ, **(environment or {})},
                start_new_session=True,
                preexec_fn=_die_with_parent if lasting else None,
            )
        except OSError as error:
            raise UsageError(f"{program}: cannot run ffmpeg: {error.strerror}") from error
        self.output = cast(IO[bytes], self._child.stdout)
        self._drain = Thread(target=self._read_log, args=(listener,), daemon=True)
        self._drain.start()

    def _read_log(self, listener: Callable[[str], None] | None) -> None:
        with cast(IO[bytes], self._child.stderr) as log:
            for raw in log:
                line = raw.decode(errors="replace").rstrip()
                if listener:
                    listener(line)
                if line and "Last message repeated" not in line:
                    self.lines.append(redact(_SPEAKER.sub("", line)))

    def wait(self, timeout: float | None = None) -> int:
        """The exit status. Past the timeout it is killed."""
        try:
            self._child.wait(timeout)
        except subprocess.TimeoutExpired:
            self._child.kill()
        self._drain.join()
        return self._child.wait()

    @property
    def complaint(self) -> str:
        return self.lines[-1] if self.lines else "ffmpeg ended without a reason"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.wait(0)
        self.output.close()


def run(command: Any, *, folder: Path | None = None) -> bytes:
    """What a short job writes to its standard output."""
    with Process(command, folder=folder) as process:
        output = process.output.read()
        if process.wait():
            raise InputError(process.complaint)
    return output
