"""What `alertd check` looks at."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from jinja2 import TemplateSyntaxError

from alertd.archive import catalogue
from alertd.config import profiles
from alertd.config.profiles import Profile
from alertd.config.settings import Channel, Settings
from alertd.delivery import transports
from alertd.delivery.rendering import counted, environment
from alertd.inference.cache import MODELS
from alertd.ingest import examples, feeds
from alertd.ingest.capture import examine
from alertd.ingest.web import Fetcher
from alertd.matching.advice import short_forms
from alertd.media.probe import Tracks
from alertd.pipeline.workers import usable_cores
from alertd.records.errors import AlertdError
from alertd.records.units import DAY

_CORES, _CORES_WITHOUT_VNNI = (0.05, 0.17), (0.18, 0.3)  # that a radio and a TV channel keep busy
# Bits a second, where a stream has not been looked at.
_RADIO_BITS, _TV_BITS, _OPUS_BITS = 128_000, 2_500_000, 20_000
_SOUND_ONLY = (".mp3", ".aac", ".ogg", ".opus", ".pls", ".m3u")
_YEAR = 365 * DAY


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "unreachable", "error"]
    text: str


def _profile(profile: Profile) -> Iterator[Finding]:
    yield Finding("ok", f"profile {profile.name}: {counted(len(profile.interests), 'interest')} for {profile.email}")
    for interest in profile.interests:
        yield from (Finding("note", f"{profile.name}/{interest.name}: {advice}") for advice in short_forms(interest))
        try:
            examples.for_interest(interest)
        except AlertdError as error:
            yield Finding("error", str(error))


def _templates(settings: Settings) -> Iterator[Finding]:
    built_in = environment().list_templates()
    for path in sorted(settings.templates.iterdir()) if settings.templates and settings.templates.is_dir() else ():
        try:
            if path.name in built_in:
                environment(settings.templates).get_template(path.name)
            else:
                yield Finding("note", f"{path} replaces no template")
        except TemplateSyntaxError as error:
            yield Finding("error", f"{path}:{error.lineno}: {error.message}")
    if settings.templates and not settings.templates.is_dir():
        yield Finding("error", f"templates: {settings.templates} is not a folder")


def _reach(channel: Channel) -> tuple[Finding, Tracks | None]:
    try:
        if channel.feed:
            return Finding(
                "ok",
                f"{channel.name}: {counted(len(feeds.poll(Fetcher(channel.feed, channel.ca_file), {})[0]), 'item')}",
            ), None
        if channel.folder:
            return Finding("ok", f"{channel.name}: {counted(len([*channel.folder.iterdir()]), 'file')}"), None
        tracks = examine(channel)[2]
    except (AlertdError, OSError) as error:
        return Finding("unreachable", f"{channel.name}: {error}"), None
    chosen = (
        f"{t.codec} {t.language or t.height or ''}".strip() for t in (tracks.audio, tracks.video, tracks.subtitles) if t
    )
    return Finding("ok", f"{channel.name}: {', '.join(chosen)}"), tracks


def _lacks_vnni() -> bool:
    from alertd.inference import graph, sessions

    with TemporaryDirectory() as folder:  # the models, which hold the same probe, may not be fetched yet
        graph.write_probe(Path(folder))
        return sessions.saturates(Path(folder))


def _load(settings: Settings, seen: dict[str, Tracks | None]) -> Iterator[Finding]:
    radio = tv = size = 0.0
    for channel in (channel for channel in settings.channels if channel.url):
        tracks, share = seen.get(channel.name), min(1.0, sum(window.share for window in channel.schedule) or 1.0)
        video = (
            bool(tracks.video)
            if tracks
            else channel.video and not (channel.url or "").partition("?")[0].endswith(_SOUND_ONLY)
        )
        bits = (tracks.bitrate if tracks and channel.video else 0) or (_TV_BITS if video else _RADIO_BITS)
        whole, sound = min(settings.keep.video, _YEAR), min(settings.keep.audio, _YEAR)
        radio, tv = (radio, tv + share) if video else (radio + share, tv)
        size += share * (bits * whole + _OPUS_BITS * max(0, sound - whole)) / 8
    have, place = (
        settings.cores or usable_cores(),
        next(path for path in (settings.state, *settings.state.parents) if path.exists()),
    )
    free = shutil.disk_usage(place).free
    if radio + tv and not settings.cluster:
        (per_radio, per_tv), why = (_CORES_WITHOUT_VNNI, ", without VNNI") if _lacks_vnni() else (_CORES, "")
        cores = radio * per_radio + tv * per_tv
        yield Finding(
            "ok" if cores < 0.9 * have else "note", f"the streams will keep about {cores:.1f} of {have} cores busy{why}"
        )
    if size:
        yield Finding(
            "ok" if size < free else "note",
            f"their media will grow to about {size / 1e9:.0f} GB; {free / 1e9:.0f} GB is free",
        )


def _mail(settings: Settings, *, connect: bool) -> Finding:
    if not settings.mail:
        return Finding("note", f"no mail server is set, so messages go to {settings.state / transports.MAILDIR}")
    try:
        if connect:
            with transports.smtp(settings.mail):
                return Finding(
                    "ok", f"mail: {settings.mail.host} accepts the connection{' and login' * bool(settings.mail.user)}"
                )
        if settings.mail.user and settings.mail.password_file:
            transports.password(settings.mail)
    except transports.Unavailable as error:
        return Finding("unreachable" if connect else "note", f"mail: {error}")
    return Finding("ok", f"mail: through {settings.mail.host}")


def run(settings: Settings, *, connect: bool) -> Iterator[Finding]:
    loaded, problems = profiles.load(settings.profiles, catalogue.known(settings))
    yield from (Finding("error", str(problem)) for problem in problems)
    if not loaded and not problems:
        yield Finding("note", f"{settings.profiles} holds no profiles, so nobody is alerted")
    for profile in loaded:
        yield from _profile(profile)
    yield from _templates(settings)
    for model in MODELS:
        ready = model.folder(settings.models).is_dir()
        yield Finding(
            "ok" if ready else "note",
            f"{model.repository}: {'ready' if ready else 'fetched on first use, or by `alertd models fetch`'}",
        )
    yield _mail(settings, connect=connect)
    with ThreadPoolExecutor(8) as pool:
        reached = list(pool.map(_reach, settings.channels if connect else ()))
    yield from (finding for finding, _ in reached)
    yield from _load(
        settings, {channel.name: tracks for channel, (_, tracks) in zip(settings.channels, reached, strict=False)}
    )
    if settings.channels and not settings.operator:
        yield Finding("note", "no operator is set, so trouble with the disk or with mail is only logged")
