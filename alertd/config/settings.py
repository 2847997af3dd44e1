"""alertd.yaml. The docstrings here are the settings reference."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from platformdirs import user_state_path
from pydantic import AfterValidator, ByteSize, Field, model_validator
from tzlocal import get_localzone

from alertd.config import document
from alertd.config.document import Document
from alertd.config.fields import (
    Address,
    Caseless,
    Duration,
    Hours,
    Language,
    LocalPath,
    Many,
    Name,
    Section,
    Zone,
    parsed,
    typed,
    validate,
)
from alertd.config.naming import NamePattern
from alertd.inference.cache import default_cache
from alertd.media.ffmpeg import PROTOCOLS
from alertd.media.probe import Preference
from alertd.records.errors import UsageError
from alertd.records.evidence import Captions

SEARCHED = (Path("alertd.yaml"), Path("alertd.yml"), Path("/etc/alertd/alertd.yaml"))


def _url(*schemes: str) -> AfterValidator:
    def check(url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in schemes or not parts.netloc or re.search(r"\s", url):
            raise ValueError(f"expected an address that begins with {' or '.join(f'{s}://' for s in schemes)}")
        return parts.scheme + url[len(parts.scheme) :]

    return AfterValidator(check)


def socket_address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not port.isdecimal() or int(port) > 65_535:
        raise ValueError("expected an address and port, such as 127.0.0.1:8750")
    return host.strip("[]") or "127.0.0.1", int(port)


Socket = Annotated[tuple[str, int], parsed(socket_address)]
WebAddress = Annotated[str, _url("http", "https")]


class Mail(Section):
    host: str = "localhost"
    """The SMTP server."""
    port: int | None = Field(default=None, ge=1, le=65_535)
    """By default 587 for `starttls`, 465 for `tls` and 25 for `none`."""
    security: Caseless[Literal["starttls", "tls", "none"]] = "starttls"
    """The server's certificate is always verified."""
    sender: Address = Field(alias="from")
    """The sender of every mail."""
    user: str | None = None
    """The login, if the server needs one."""
    password_file: LocalPath | None = None
    """A file that holds the password. A systemd credential of the same name, or named `smtp-password`, comes first."""
    ca_file: LocalPath | None = None
    """Certificates to trust in place of the system's."""

    @model_validator(mode="after")
    def _no_password_in_clear(self) -> Self:
        if self.user and self.security == "none" and self.host not in ("localhost", "127.0.0.1", "::1"):
            raise ValueError("the password would cross the network unencrypted; use security: starttls or tls")
        return self


class Keep(Section):
    video: Duration = typed("7d")
    """How long live captures stay as they were broadcast. Then their sound is kept as Opus."""
    audio: Duration = typed("90d")
    """How long that sound is kept, for clips and for searching names."""
    transcripts: Duration = typed("365d")
    """How long the stories, alerts and sent mail of monitored channels are kept."""
    free: ByteSize = typed("2GB")
    """Below this much free disk, the oldest captured media are deleted early."""


class Web(Section):
    listen: Socket = typed("127.0.0.1:8750")
    """Where the pages, the API and `/health` are served."""
    metrics: Socket = typed("127.0.0.1:8751")
    """Where Prometheus metrics are served, with no sign-in. Keep it apart from what readers can reach."""
    url: Annotated[WebAddress, AfterValidator(lambda url: url.rstrip("/"))] | None = None
    """The address at which readers reach those pages. Without it, mails carry a clip in place of links."""

    @property
    def address(self) -> str:
        host, port = self.listen
        return self.url or f"http://{'localhost' if host in ('0.0.0.0', '::', '::1') else host}:{port}"


class Cluster(Section):
    scheduler: Socket
    """The scheduler's host and port, as every machine reaches it."""
    certificate: LocalPath = typed("cluster.pem")
    """The file from `alertd cluster certificate`. Whoever holds it can run code on every machine of the cluster."""

    @property
    def address(self) -> str:
        host, port = self.scheduler
        return f"tls://{f'[{host}]' if ':' in host else host}:{port}"


class Channel(Section):
    name: Name
    """As it appears in mails and profiles."""
    url: Annotated[str, _url(*PROTOCOLS)] | None = None
    """A stream: Icecast or plain HTTP(S), HLS, DASH, a `.pls` or `.m3u` pointer, RTSP, SRT, RTP or UDP."""
    folder: LocalPath | None = None
    """In place of `url`: a folder into which another recorder drops files."""
    feed: WebAddress | None = None
    """In place of `url`: an RSS or Atom feed."""
    language: Language | None = None
    """Such as `de`. It picks the audio track and keeps recognition from drifting into English."""
    schedule: Many[Hours] = ()
    """Weekly windows in which a stream is recorded, such as `"mon-fri 19:55-20:20"`. Without any, always."""
    timezone: Zone | None = None
    """Of the schedule and of dates in file names, if not the general one."""
    video: bool = True
    """`false` monitors a TV channel by its sound alone, and keeps no pictures."""
    captions: Caseless[Captions] = "beside"
    """Read a stream's captions beside recognition, `instead` of it for as long as they flow, or not at all."""
    programme: int | None = None
    """The number of the programme to take from a multiplex."""
    audio_track: int | None = Field(default=None, ge=1)
    """Which audio track to take, from 1. By default, the main one in the channel's language."""
    ca_file: LocalPath | None = None
    """Certificates to trust for this channel in place of the system's."""
    name_pattern: Annotated[NamePattern, parsed(NamePattern)] | None = None
    """For a folder: how file names give the air time, such as `news-%Y%m%d-%H%M`."""
    every: Annotated[Duration, AfterValidator(lambda seconds: max(seconds, 1))] = typed("5 min")
    """For a feed: how often it is polled."""
    largest_enclosure: ByteSize = typed("500MB")
    """For a feed: the largest podcast episode that is downloaded."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if [self.url, self.folder, self.feed].count(None) != 2:
            raise ValueError(f"{self.name} needs exactly one of url, folder and feed")
        if self.schedule and not self.url:
            raise ValueError("only a stream has a schedule; remove it")
        return self

    @property
    def preference(self) -> Preference:
        return Preference(self.language, self.video, self.programme, self.audio_track)


class Settings(Section):
    timezone: Zone | None = None
    """Of schedules, and of readers who set none. By default the machine's."""
    mail: Mail | None = None
    """Without it, messages are saved to a Maildir in the state folder."""
    operator: Address | None = None
    """Is told of dead streams, a backlog, a filling disk and undeliverable mail, and may open the status page."""
    heartbeat: WebAddress | None = None
    """Fetched every minute while alertd is working and can send mail, for a service that notices when that stops."""
    keep: Keep = typed({})
    """Retention. Replayed files, their stories and saved clips are never deleted."""
    web: Web = typed({})
    """The pages and the API."""
    channels: Many[Channel] = ()
    """What the daemon monitors."""
    profiles: LocalPath = Path("profiles")
    """The folder of profiles. Like every path here, relative to this file."""
    state: LocalPath = Path("state")
    """The folder for the archive and the outbox."""
    models: LocalPath = Field(default_factory=default_cache)
    """The folder of built models. By default `$ALERTD_MODELS`, or `~/.cache/alertd/models`."""
    templates: LocalPath | None = None
    """A folder of mail templates that replace those of the same name."""
    ffmpeg: LocalPath | None = None
    """Another ffmpeg program, in place of the one that comes with alertd."""
    cores: int | None = Field(default=None, ge=1, le=1024)
    """How many cores analysis may use. By default, all."""
    cluster: Cluster | None = None
    """Other machines on which `run` and `replay` analyse. A change to this or to `cores` needs a restart."""

    @model_validator(mode="after")
    def _distinct_channels(self) -> Self:
        names = [channel.name.casefold() for channel in self.channels]
        if twice := [channel.name for channel in self.channels if names.count(channel.name.casefold()) > 1]:
            raise ValueError(f"two channels are named {twice[0]}; rename one")
        return self

    @property
    def zone(self) -> ZoneInfo:
        return self.timezone or get_localzone()

    @property
    def needed_cluster(self) -> Cluster:
        if not self.cluster:
            raise UsageError("the settings name no cluster; add a line such as `cluster: {scheduler: 10.0.0.1:8786}`")
        return self.cluster


def locate(named: Path | None) -> Path | None:
    if named or os.environ.get("ALERTD_CONFIG"):
        return named or Path(os.environ["ALERTD_CONFIG"])
    return next((path for path in SEARCHED if os.path.isfile(path)), None)  # noqa: PTH113 - false where unreadable


def interpret(source: Document) -> Settings | None:
    settings = None if source.data is None else validate(Settings, source.data, source)
    return None if source.problems else settings


def load(path: Path | None) -> Settings:
    if path is None:
        return Settings(state=user_state_path("alertd"))
    source = document.read(path)
    if settings := interpret(source):
        return settings
    raise UsageError("\n".join(map(str, source.problems)))
