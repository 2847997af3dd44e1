"""Downloads for feeds.

A feed is a stranger's text, so it can lead only to public addresses or back to its own server.
"""

import ipaddress
import socket
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from alertd.media.ffmpeg import redact, trusted_certificates
from alertd.records.errors import InputError

_REDIRECTS = 8
_TIMEOUT, _LONGEST = 20.0, 1800.0  # seconds for a read, and for a whole download


class Forbidden(InputError):
    """Trying again would not help."""


def _public_address(url: httpx.URL) -> str:
    found = [str(entry[4][0]) for entry in socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)]
    for address in map(ipaddress.ip_address, found):
        plain = getattr(address, "ipv4_mapped", None) or address
        if not plain.is_global or plain.is_multicast:
            raise Forbidden(f"{url.host} is a private address")
    return found[0]


@dataclass(frozen=True)
class Fetcher:
    home: str  # the address that the operator named
    ca_file: Path | None = None

    def _request(self, client: httpx.Client, url: httpx.URL, headers: Mapping[str, str]) -> httpx.Request:
        home = httpx.URL(self.home)
        if url.scheme not in ("http", "https"):
            raise Forbidden(f"{url.scheme or 'that'} is not a web address")
        if (url.host, url.port) == (home.host, home.port):
            return client.build_request("GET", url, headers=headers)
        # Connects to the very address that was checked, so that a second look-up cannot give another.
        pinned, named = url.copy_with(host=_public_address(url)), {**headers, "Host": url.netloc.decode()}
        return client.build_request("GET", pinned, headers=named, extensions={"sni_hostname": url.raw_host.decode()})

    @contextmanager
    def get(
        self, address: str, limit: int, headers: Mapping[str, str]
    ) -> Iterator[tuple[httpx.Response, Iterator[bytes]]]:
        """The response, and its body up to `limit` bytes."""
        try:
            url, trust = httpx.URL(address), ssl.create_default_context(cafile=trusted_certificates(self.ca_file))
            for _ in range(_REDIRECTS):
                with httpx.Client(verify=trust, timeout=_TIMEOUT, headers={"User-Agent": "alertd"}) as client:
                    response = client.send(self._request(client, url, headers), stream=True)
                    if not response.has_redirect_location:
                        if response.is_error:
                            gone = response.status_code in (404, 410)
                            raise (Forbidden if gone else InputError)(f"the server answered {response.status_code}")
                        yield response, _body(response, limit)
                        return
                url = url.join(response.headers["location"])
        except (httpx.InvalidURL, UnicodeError) as error:
            raise Forbidden("not a valid address") from error
        except (httpx.HTTPError, socket.gaierror) as error:
            raise InputError(redact(str(error)) or "no answer") from error
        raise Forbidden("too many redirections")


def _body(response: httpx.Response, limit: int) -> Iterator[bytes]:
    size, deadline = 0, time.monotonic() + _LONGEST
    stated = response.headers.get("content-length", "")
    for chunk in response.iter_bytes():
        size += len(chunk)
        if max(size, int(stated) if stated.isdecimal() else 0) > limit:
            raise Forbidden(f"larger than the limit of {limit:,} bytes")
        if time.monotonic() > deadline:
            raise InputError("the download is too slow")
        yield chunk
