"""An application behind an HTTP endpoint. Neither its address nor its headers reach a report."""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial

import httpx2

from curation.errors import BadInput
from curation.gate.outputs import no_output, output_from
from curation.gate.targets.calls import Ask, TryAgain
from curation.golden.case import Case
from curation.logs.files.json_values import parse_json, storable
from curation.logs.files.records import Unreadable
from curation.model.loopback import is_loopback
from curation.model.output import Output

LARGEST_REPLY = 16 * 1024 * 1024
_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+): *([!-~][ -~]*)", re.ASCII)
_NO_ANSWERS = ("text/html", "text/event-stream", "application/x-ndjson", "application/jsonl")


class HttpTarget:
    """An endpoint to test. Each attempt is a POST of `{"id", "input"}`."""

    def __init__(self, url: str, headers: Sequence[str] = ()) -> None:
        self.name, self._url = url, _checked_url(url)
        self._headers = [_checked_header(each, n) for n, each in enumerate(headers, 1)]

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[Ask]:
        async with httpx2.AsyncClient(
            headers=self._headers,
            # A redirect would take the case, and perhaps a key, somewhere else.
            follow_redirects=False,
            timeout=None,
            limits=httpx2.Limits(max_connections=None),
            trust_env=not is_loopback(self._url.host),
        ) as client:
            yield partial(self._ask, client)

    async def _ask(self, client: httpx2.AsyncClient, case: Case) -> Output:
        body = {"id": case.id, "input": case.input}
        try:
            async with client.stream("POST", self._url, json=body) as response:
                return await _read(response)
        except httpx2.RequestError as error:
            raise TryAgain(f"the endpoint cannot be reached ({type(error).__name__})") from None


async def _read(response: httpx2.Response) -> Output:
    status = response.status_code
    if status == 429 or status >= 500:
        pause = asked_pause(response.headers.get("Retry-After", ""), datetime.now(UTC))
        raise TryAgain(f"the endpoint answered HTTP {status}", pause)
    if not response.is_success:
        advice = ", and redirects are not followed" if status < 400 else ""
        return no_output(f"the endpoint answered HTTP {status}{advice}")
    if status == 202:
        return no_output("the endpoint answered HTTP 202, which only promises an answer")
    kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    if kind in _NO_ANSWERS:
        # A proxy's sign-in or maintenance page comes with 200, and would fail every check.
        return no_output(f"the endpoint sent {kind}, not JSON or plain text")
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > LARGEST_REPLY:
            return no_output(f"the reply is over {LARGEST_REPLY >> 20} MB")
    return _output_in(bytes(body), kind.endswith("json"), response.encoding or "utf-8")


def _output_in(body: bytes, is_json: bool, encoding: str) -> Output:
    try:
        value = parse_json(body)
    except Unreadable:
        if is_json:
            return no_output("the reply is not valid JSON")
    else:
        if is_json or isinstance(value, dict):
            return output_from(value)
    return output_from(storable(body.decode(encoding, "replace")) or None)


def asked_pause(retry_after: str, now: datetime) -> float | None:
    """The seconds to wait. `Retry-After` is a number or a date (RFC 9110, 10.2.3)."""
    if re.fullmatch(r"\d+(\.\d+)?", retry_after, re.ASCII):
        return float(retry_after)
    try:
        when = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return None
    return max(0.0, (when.replace(tzinfo=when.tzinfo or UTC) - now).total_seconds())


def _checked_url(url: str) -> httpx2.URL:
    try:
        parsed = httpx2.URL(url)
    except httpx2.InvalidURL:
        parsed = httpx2.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or (parsed.port or 0) > 65535:
        raise BadInput("--url needs a whole address, such as http://127.0.0.1:8600/answer.")
    return parsed


def _checked_header(header: str, number: int) -> tuple[str, str]:
    if found := _HEADER.fullmatch(header.strip()):
        return found[1], found[2]
    raise BadInput(f'Write --header number {number} as "Name: value", in ASCII and on one line.')
