"""Asking a web service for JSON, patiently and within limits. No message ever holds an address or a key."""

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any

import httpx

from ..errors import InputError, UsageError
from ..reading.limits import MB
from .readings import parse_json

_ATTEMPTS = 3
_FAILURES_IN_A_ROW = 4  # requests, after which a service is left alone for the rest of the pass
_LONGEST_WAIT = 30.0  # s: a service that asks for longer is left alone until then
_LONGEST_REST = 3600.0
_ANSWER_BYTES = 256 * MB
_SLOWEST = 4  # times the timeout, for a whole answer
_REFUSALS = {403: "refused the request (403): check the API key", 404: "does not know this id (404)"}


@dataclass(frozen=True)
class Services:
    """Where the services are, and how long to wait for them."""

    usgs: str = "https://api.waterdata.usgs.gov/ogcapi/v1"
    noaa: str = "https://api.water.noaa.gov/nwps/v1"
    key: str = field(default="", repr=False)  # USGS's
    timeout: float = 30.0  # s
    backoff: float = 1.0  # s before the second attempt; it doubles

    def __post_init__(self) -> None:
        if not (self.key.isascii() and self.key.isprintable()):
            raise UsageError("USGS_API_KEY holds a character that no key has. Copy it again.")
        for name, address in (("USGS", self.usgs), ("NOAA", self.noaa)):
            if not origin(address):
                raise UsageError(f"SCOURCAST_{name}_URL must be an address that starts with https://.")

    @classmethod
    def from_environment(cls, **settings: Any) -> "Services":
        names = {"usgs": "SCOURCAST_USGS_URL", "noaa": "SCOURCAST_NOAA_URL", "key": "USGS_API_KEY"}
        stated: dict[str, Any] = {
            name: text for name, variable in names.items() if (text := os.getenv(variable, "").strip())
        }
        return cls(**(settings | stated))


def origin(address: str) -> tuple[str, str, int | None] | None:
    try:
        url = httpx.URL(address)
    except httpx.InvalidURL:
        return None
    return (url.scheme, url.host, url.port) if url.host and url.scheme in ("http", "https") else None


def _retry_after(text: str) -> float:
    """The seconds that a Retry-After header asks for. It may be a date, or absent."""
    try:
        return float(text) if text.isdecimal() else parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError:
        return 0.0


class _PassingError(InputError):
    """A failure that another attempt may mend. If `general`, other requests will meet it too."""

    def __init__(self, message: str, general: bool, wait: float = 0.0) -> None:
        super().__init__(message)
        self.general, self.wait = general, wait


class Service:
    """One service. It remembers from pass to pass that it was asked to wait."""

    def __init__(self, name: str, settings: Services, headers: Mapping[str, str] | None = None) -> None:
        self.name, self._settings = name, settings
        agent = {"User-Agent": f"scourcast/{version('scourcast')}", "Accept": "application/json"}
        self._client = httpx.Client(headers=agent | dict(headers or {}), timeout=settings.timeout)
        self._failures, self._last_failure, self._resting_until = 0, "", 0.0

    def start_pass(self) -> None:
        self._failures = 0

    def close(self) -> None:
        self._client.close()

    def _attempt(self, address: str, query: Mapping[str, Any] | None) -> dict[str, Any]:
        deadline, content = time.monotonic() + _SLOWEST * self._settings.timeout, bytearray()
        try:
            with self._client.stream("GET", address, params=query) as answer:
                if (status := answer.status_code) == 429 or status >= 500:
                    words = (
                        "allows no more requests for now"
                        if status == 429
                        else "failed, or does not know this id"
                    )
                    wait = _retry_after(answer.headers.get("Retry-After", ""))
                    raise _PassingError(f"{words} ({status})", status == 429, wait)
                if answer.is_redirect:
                    raise InputError(f"has moved, or sent a web page ({status})")
                if status != 200:
                    raise InputError(_REFUSALS.get(status, f"refused the request ({status})"))
                for part in answer.iter_bytes():
                    content += part
                    if len(content) > _ANSWER_BYTES:
                        raise InputError(f"sent more than the limit of {_ANSWER_BYTES // MB} MB")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
        except httpx.TimeoutException:
            raise _PassingError("timed out", True) from None
        except (httpx.ConnectError, httpx.ProxyError):
            raise _PassingError("could not be reached", True) from None
        except httpx.HTTPError:
            raise _PassingError("sent an answer that is cut off", False) from None
        try:
            return parse_json(content)
        except InputError as error:
            raise InputError(f"sent an answer that {error}") from None

    def get(self, address: str, query: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The answer, or an InputError whose message starts with the service's name."""
        if self._failures >= _FAILURES_IN_A_ROW or time.monotonic() < self._resting_until:
            raise InputError(self._last_failure)
        attempt = 0
        while True:
            try:
                document = self._attempt(address, query)
            except _PassingError as error:
                attempt += 1
                if attempt < _ATTEMPTS and error.wait <= _LONGEST_WAIT:
                    time.sleep(max(error.wait, self._settings.backoff * 2 ** (attempt - 1)))
                    continue
                self._failures += error.general
                self._last_failure = f"{self.name} {error}"
                if error.wait > _LONGEST_WAIT:
                    self._resting_until = time.monotonic() + min(error.wait, _LONGEST_REST)
                raise InputError(f"{self.name} {error}") from None
            except InputError as error:
                raise InputError(f"{self.name} {error}") from None
            self._failures = 0
            return document
