"""The ffmpeg command that records a stream: a copy in short pieces, and its sound as samples."""

import re
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import ffmpeg
import httpx

from alertd.media import captions
from alertd.media.decode import samples
from alertd.media.ffmpeg import PROTOCOLS, redact, trusted_certificates
from alertd.media.probe import BITMAP_SUBTITLES, Tracks
from alertd.records.errors import InputError
from alertd.records.units import RATE

PIECES, CUES = "%07d.ts", "cues.srt"
_COPIED = frozenset(
    ["aac", "aac_latm", "ac3", "eac3", "mp2", "mp3", "h264", "hevc", "mpeg2video"]
)  # the rest are coded again
_LARGEST_POINTER = 65_536


def options(url: str, *, hls: bool) -> dict[str, object]:
    """ffmpeg's own reconnection stays off: on HLS it can make thousands of requests a second."""
    scheme = urlsplit(url).scheme
    found: dict[str, object] = {"protocol_whitelist": PROTOCOLS[scheme], "analyzeduration": 2_000_000}
    if scheme.startswith("rtsp"):
        found["rtsp_flags"] = "prefer_tcp"
    if scheme in ("https", "rtsps"):
        found["tls_verify"] = 1  # older versions of ffmpeg do not by default
    if hls:  # addresses often have no extension
        found |= {"f": "hls", "extension_picky": 0, "allowed_segment_extensions": "ALL", "allowed_extensions": "ALL"}
    return found


def environment(ca_file: Path | None) -> dict[str, str]:
    """Options reach only the first connection; this also reaches those for playlists, segments and keys."""
    return {"SSL_CERT_FILE": trusted_certificates(ca_file)}


def resolve(url: str, ca_file: Path | None) -> tuple[str, bool]:
    """The stream that a `.pls` or `.m3u` file points to, or else the address itself; and whether that is HLS."""
    if not url.startswith("http"):
        return url, False
    try:
        trust = ssl.create_default_context(cafile=trusted_certificates(ca_file))
        for _ in range(3):
            with httpx.stream("GET", url, follow_redirects=True, verify=trust, timeout=10) as response:
                chunks = response.iter_bytes()
                head = next(chunks, b"").lstrip(b"\xef\xbb\xbf \r\n")
                if not re.match(rb"(?i)#|\[playlist\]|https?://|file:|concat:", head):
                    return url, False
                while len(head) < _LARGEST_POINTER and (more := next(chunks, b"")):
                    head += more
            if b"#EXT-X-" in head:
                return url, True
            entry = re.search(r"(?im)^(?:file\d+=|(?![#\[]|\w+=))(\S+)", head.decode(errors="replace"))
            url = urljoin(str(response.url), entry[1]) if entry else ""
            if not url.startswith(("http://", "https://")):
                raise InputError("its playlist names no HTTP stream")
    except httpx.RemoteProtocolError:  # Shoutcast answers "ICY 200 OK", which ffmpeg takes
        return url, False
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        verified = "CERTIFICATE_VERIFY_FAILED" not in str(error)
        raise InputError(
            redact(str(error) or "no answer") if verified else "its certificate cannot be verified"
        ) from error
    raise InputError("its playlists point to each other")


def recorder(url: str, input_options: dict[str, object], tracks: Tracks) -> Any:
    """To be run in the recording's folder."""
    pace = {"readrate": 1, "readrate_initial_burst": 20} if tracks.duration else {}  # a file, not a live stream
    source = ffmpeg.input(
        url, dts_error_threshold=60, threads=1, **input_options, **pace, **captions.decoder_options(tracks)
    )
    kept = [track for track in (tracks.video, tracks.audio) if track]
    codecs: dict[str, object] = {}
    if tracks.video:
        codecs |= (
            {"vcodec": "copy"}
            if tracks.video.codec in _COPIED
            else {"vcodec": "libx264", "preset": "ultrafast", "g": 50}
        )
    if tracks.audio:
        codecs["acodec"] = "copy" if tracks.audio.codec in _COPIED else "aac"
    if tracks.subtitles and tracks.subtitles.codec == "dvb_subtitle":
        kept.append(tracks.subtitles)
        codecs["scodec"] = "copy"
    copy = ffmpeg.output(
        *(source[str(track.index)] for track in kept), PIECES, f="segment", segment_format="mpegts",
        segment_time=10 if tracks.video else 60, segment_format_options="flush_packets=1",
        max_interleave_delta=1_000_000, **codecs,
    )  # fmt: skip
    # Without sound, silence keeps the clock: ffmpeg draws it at the pace of the pictures.
    sound = source[str(tracks.audio.index)] if tracks.audio else ffmpeg.input(f"anullsrc=r={RATE}:cl=mono", f="lavfi")
    # That silence would wait for the next cue of a text track, so a stream without sound goes without those.
    textual = (
        tracks.subtitles
        if tracks.audio and tracks.subtitles and tracks.subtitles.codec not in BITMAP_SUBTITLES
        else None
    )
    text = [captions.as_text(source, textual, CUES)] if textual else []
    return ffmpeg.merge_outputs(copy, samples(sound, live=True), *text).global_args("-max_error_rate", "1")
