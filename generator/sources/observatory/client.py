"""HTTP: who gets the token, what is tried again, and what ends a run.

ObservatoryError   ends the run: no login, over the rate limit, or a server that has stopped answering
└── Refused        one request came to nothing; others may still succeed
"""

import random
import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx
import msgspec
from msgspec import Struct
from socksio import SOCKSError

from generator import files, limits
from generator.errors import CrewriftError, ObservatoryError
from generator.sources.observatory.login import HOW_TO_LOG_IN, Login
from generator.sources.observatory.rows import without_signed_urls
from generator.text import one_line, slug

T = TypeVar("T")
R = TypeVar("R")

FIRST_BACKOFF_SECONDS = 0.5
RATE_LIMIT_ATTEMPTS = 10
FAILURES_IN_A_ROW = 12
"""Requests that used up their attempts, with no answer between them, before the server counts as down."""
REPLY_BYTES = 32 * limits.MIB

_ELEVATED_HEADER = "X-Use-Elevated-Privileges"


class RetryPolicy(Struct, frozen=True):
    """How long to keep trying one request."""

    attempts: int
    timeout_seconds: float
    longest_wait_seconds: float


class Refused(ObservatoryError):
    """`cause` is in our own words, so equal causes can be counted. `transient` if a later run may do better."""

    def __init__(
        self, cause: str, status: int | None = None, *, transient: bool = False, detail: str = "", request_id: str = ""
    ) -> None:
        notes = [detail, request_id and f"request id {request_id}"]
        super().__init__("; ".join([cause, *filter(None, notes)]))
        self.cause = cause
        self.status = status
        self.transient = transient
        self.request_id = request_id


def route(*segments: object) -> str:
    """A path under the API in which each segment stays one segment, even `..`."""
    return "".join(f"/{quote(str(segment), safe='').replace('.', '%2E')}" for segment in segments)


class Client:
    """Safe to share between threads. After an error that ends the run, every request raises that error."""

    def __init__(self, login: Login, retry_policy: RetryPolicy, jobs: int, *, elevated: bool = False) -> None:
        self._login = login
        self._retry_policy = retry_policy
        self._elevated = elevated
        try:
            self._api = httpx.URL(f"{login.server}/observatory")
        except httpx.InvalidURL:
            raise CrewriftError(f"{login.server} is not a valid server address") from None
        # The token is not among these headers: the client would send it to any address that it is given.
        try:
            self._http = httpx.Client(
                headers={"User-Agent": f"crewrift-gen/{version('crewrift-gen')}"},
                timeout=retry_policy.timeout_seconds,
                limits=httpx.Limits(max_connections=None, max_keepalive_connections=2 * jobs),
                follow_redirects=True,
                event_hooks={"request": [self._claim_privileges]},
            )
        except (ValueError, httpx.InvalidURL):  # its message would quote the address, with any password
            raise CrewriftError(
                "ALL_PROXY, HTTPS_PROXY, HTTP_PROXY or NO_PROXY holds an address that cannot be used. A proxy's must "
                "start with http://, https://, socks5:// or socks5h://"
            ) from None
        except OSError:
            raise CrewriftError("SSL_CERT_FILE or SSL_CERT_DIR names no certificates that can be read") from None
        self._pool = ThreadPoolExecutor(jobs)
        self._halted = threading.Event()
        self._why_halted = ""
        self._resume_at = 0.0
        self._failures = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.halt("interrupted")
        self._pool.shutdown(cancel_futures=True)
        self._http.close()

    def each(self, work: Callable[[T], R], items: list[T]) -> Iterator[R]:
        """`work` on several items at a time, in the order in which they finish."""
        for future in as_completed([self._pool.submit(work, item) for item in items]):
            yield future.result()

    def halt(self, why: str) -> ObservatoryError:
        """End the run in every thread, and return the error to raise. The first reason that was given stays."""
        self._why_halted = self._why_halted or why
        self._halted.set()
        return ObservatoryError(self._why_halted)

    def redact(self, text: str) -> str:
        """Text from the server, which may echo the token or name a signed address."""
        if self._login.token and self._login.token in text:
            text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(self._login.token)}(?![A-Za-z0-9])", "[redacted]", text)
        return without_signed_urls(text)

    def json(self, path: str, shape: type[T], *, params: dict[str, Any] | None = None, post: object = None) -> T:
        """Ask for a route of the API, and decode the reply as `shape`. With `post`, that is sent as the body."""
        return decode(self.read(path, REPLY_BYTES, params=params, post=post), shape)

    def read(self, path: str, limit: int, *, params: dict[str, Any] | None = None, post: object = None) -> bytes:
        """The bytes that a route of the API gives. Raises Refused if there are more than `limit`."""
        request = self._request(path, params, post)
        return self._send(request, lambda response: b"".join(self._chunks(response, limit)))

    def save(self, path: str, target: Path) -> None:
        """Download a route of the API into a file, which appears whole or not at all."""
        self._save(self._request(path, None, None), target)

    def save_from_storage(self, url: str, target: Path) -> None:
        """An address that the server named. It gets no token, and may not be less secure than the API."""
        if not url.startswith(("https://", f"{self._api.scheme}://")):
            raise Refused("not at a web address")
        try:
            request = self._http.build_request("GET", url)
        except (httpx.InvalidURL, UnicodeError):
            raise Refused("not at a web address") from None
        self._save(request, target)

    def _request(self, path: str, params: dict[str, Any] | None, post: object) -> httpx.Request:
        # httpx drops this header when a redirect leaves the origin.
        headers = {"Authorization": f"Bearer {self._login.token}"} if self._login.token else {}
        method = "GET" if post is None else "POST"
        try:
            return self._http.build_request(method, f"{self._api}{path}", params=params, json=post, headers=headers)
        except httpx.InvalidURL:
            raise Refused("an id too long to ask for") from None

    def _claim_privileges(self, request: httpx.Request) -> None:
        """Called before each request and each redirect, so that the staff header goes only where the token goes."""
        request.headers.pop(_ELEVATED_HEADER, None)
        if self._elevated and "Authorization" in request.headers:
            request.headers[_ELEVATED_HEADER] = "true"

    def _save(self, request: httpx.Request, target: Path) -> None:
        def write(response: httpx.Response) -> None:
            with files.replacing(target) as stream:
                stream.writelines(self._chunks(response, limits.LOG_BYTES))

        self._send(request, write)

    def _chunks(self, response: httpx.Response, limit: int) -> Iterator[bytes]:
        size = 0
        for chunk in response.iter_bytes():
            self._wait(0)
            size += len(chunk)
            if size > limit:
                raise Refused(f"larger than the limit of {limit // limits.MIB} MiB", response.status_code)
            yield chunk

    def _send(self, request: httpx.Request, consume: Callable[[httpx.Response], T]) -> T:
        """The body is consumed inside the loop, so that a download which breaks off is tried again too."""
        failed = limited = 0
        while True:
            while (pause := self._resume_at - time.monotonic()) > 0:
                self._wait(pause * random.uniform(1, 1.1))
            self._wait(0)
            asked = 0.0
            try:
                response = self._http.send(request, stream=True)
                try:
                    if response.is_success:
                        result = consume(response)
                        self._failures = 0
                        return result
                    refusal, asked = self._refusal(response), _retry_after(response)
                finally:
                    response.close()
            except httpx.TimeoutException:
                refusal = Refused("timed out", transient=True)
            except (httpx.TooManyRedirects, httpx.UnsupportedProtocol, httpx.InvalidURL, UnicodeError):
                refusal = Refused("redirected to no usable address")
            except (httpx.RequestError, SOCKSError) as error:
                refusal = Refused("connection failed", transient=True, detail=self._quote(str(error)))

            if refusal.status == 429:
                limited += 1
                if limited == RATE_LIMIT_ATTEMPTS or asked > self._retry_policy.longest_wait_seconds:
                    when = f"in {asked:,.0f} s" if asked else "later"
                    raise self.halt(f"{self._login.server} answered: {refusal}. Try again {when}")
                # The budget is the user's and not this request's, so every thread waits.
                self._resume_at = max(self._resume_at, time.monotonic() + (asked or _backoff(min(limited, 4))))
            elif not refusal.transient:
                self._failures = 0
                raise refusal
            else:
                failed += 1
                if failed == self._retry_policy.attempts or asked > self._retry_policy.longest_wait_seconds:
                    self._failures += 1
                    if self._failures >= FAILURES_IN_A_ROW:
                        raise self.halt(f"{self._login.server} has stopped answering ({refusal}). Try again later")
                    raise refusal
                self._wait(max(asked, _backoff(failed)))

    def _refusal(self, response: httpx.Response) -> Refused:
        status = response.status_code
        from_api = (response.url.scheme, response.url.netloc) == (self._api.scheme, self._api.netloc)
        words = {403: "not permitted", 404: "not found", 429: "over the rate limit"}
        # Read even when unused, which keeps the connection open for the next request.
        body = b"".join(self._chunks(response, REPLY_BYTES))
        try:
            detail = str(decode(body, dict[str, Any]).get("detail") or "") if from_api else ""
        except Refused:  # such as a gateway's HTML page
            detail = ""
        refusal = Refused(
            f"{words.get(status, 'server error' if status >= 500 else 'refused')} ({status})",
            status,
            transient=status >= 500 or status == 408,
            detail=self._quote(detail),
            request_id=slug(self.redact(response.headers.get("X-Request-Id", ""))),
        )
        if status == 401 and from_api:
            problem = "did not accept your token" if self._login.token else "needs a login, and you have no token"
            raise self.halt(f"{self._login.server} {problem}: {refusal}. To log in, {HOW_TO_LOG_IN}")
        return refusal

    def _quote(self, text: str) -> str:
        return one_line(self.redact(text))[:200]

    def _wait(self, seconds: float) -> None:
        if self._halted.wait(seconds):
            raise ObservatoryError(self._why_halted)


def decode(data: bytes, shape: type[T]) -> T:
    """A reply's JSON as this type. Raises Refused if it is anything else."""
    try:
        return msgspec.json.decode(data, type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise Refused("not the JSON that was expected", 200) from None


def _backoff(failures: int) -> float:
    return FIRST_BACKOFF_SECONDS * 2.0 ** (failures - 1) * random.uniform(0.75, 1.25)


def _retry_after(response: httpx.Response) -> float:
    seconds = response.headers.get("Retry-After", "")
    return float(seconds) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", seconds) else 0.0
