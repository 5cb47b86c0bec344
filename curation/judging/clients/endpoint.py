"""What the HTTP clients share: where a key may go, and what a failed request means.

The providers' SDKs do the retrying: network errors, 408, 409, 429 and 5xx, with growing pauses or
as `Retry-After` says.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Any, Self
from urllib.parse import urlsplit

import httpx2

from curation.errors import BadInput
from curation.judging.definition import JudgeDefinition
from curation.judging.replies import NoAnswer

CUT_OFF = "The reply was cut off at the judge's limit on tokens."
REFUSED = "The model refused to answer."
TOO_LONG = "The conversation is too long for the model."

_MAKERS = {
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": ("https://api.anthropic.com", "ANTHROPIC_API_KEY"),
}
_PLAIN_HEADERS = re.compile(r"host|connection|user-agent|accept.*|content-.*|anthropic-version")
# Codes and phrases of OpenAI, Anthropic, vLLM, llama.cpp and Ollama.
_NO_QUOTA = re.compile(
    r"insufficient_quota|credit.balance|billing_(error|not_active|hard)|spend.limit|usage.limits?\b"
    r"|usage_limit_exceeded"
)
_TOO_LONG = re.compile(r"context.(length|size|window)|prompt is too long|string_above_max_length")
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt")
_UNKNOWN_MODEL = re.compile(r"model_not_found|invalid model")


@dataclass(frozen=True)
class Endpoint:
    url: str
    is_makers: bool
    key_variable: str | None
    key: str | None = field(repr=False)

    @classmethod
    def of(cls, definition: JudgeDefinition, environment: Mapping[str, str]) -> Self:
        """Choose the address and key. A provider's key goes elsewhere only if the file names it."""
        makers_url, makers_variable = _MAKERS[definition.provider]
        url = definition.base_url or makers_url
        is_makers = url == makers_url
        variable = definition.api_key_env or (makers_variable if is_makers else None)
        key = environment.get(variable, "").strip() if variable else None
        if key == "":
            raise BadInput(
                f"This judge needs a key, and {variable} holds none.",
                hint="Set that environment variable, or give a local server's base_url in the "
                "judge's file.",
            )
        if key and not (key.isascii() and key.isprintable()):
            raise BadInput(f"{variable} holds characters that no key has. Set it again.")
        return cls(url, is_makers, variable, key)

    def http_options(self, key_header: str, key_prefix: str = "") -> dict[str, Any]:
        def send_only_what_the_file_names(request: httpx2.Request) -> None:
            # The libraries add an organisation and custom headers from the maker's variables.
            if not self.is_makers:
                for name in list(filterfalse(_PLAIN_HEADERS.fullmatch, request.headers)):
                    del request.headers[name]
                if self.key:
                    request.headers[key_header] = key_prefix + self.key

        hooks = {"request": [send_only_what_the_file_names], "response": [_never_retry_on_quota]}
        # A redirect would take the conversation, and perhaps the key, somewhere else.
        return {"event_hooks": hooks, "follow_redirects": False}

    def unreachable(self, *, timed_out: bool) -> NoAnswer:
        host = urlsplit(self.url).netloc
        if timed_out:
            return NoAnswer(f"{host} did not answer in time.", "call")
        return NoAnswer(
            f"{host} cannot be reached. Is it running, and is its address right?", "call"
        )

    def not_a_reply(self) -> NoAnswer:
        return NoAnswer(f"{self.url} sent something other than a reply. Check its address.", "call")

    def refusal(self, response: httpx2.Response) -> NoAnswer:
        status, body = response.status_code, response.text.lower()
        if status == 402 or (status in (400, 429) and _NO_QUOTA.search(body)):
            return NoAnswer("The account is out of credit or over its spending limit.", "fatal")
        if status in (401, 403):
            # What the server said is left out here: it may quote a part of the key.
            sent = f"It is in {self.key_variable}" if self.key_variable else "The judge names none"
            return NoAnswer(f"The server refused the key (HTTP {status}). {sent}.", "fatal")
        if status in (404, 405) or 300 <= status < 400 or _UNKNOWN_MODEL.search(body):
            cause = f"There is no such model at {self.url} (HTTP {status})."
            return NoAnswer(f"{cause} Check the judge's model and address.", "fatal")
        if status == 413 or (status != 429 and _TOO_LONG.search(body)):
            return NoAnswer(TOO_LONG)
        if status == 400 and _FILTERED.search(body):
            return NoAnswer(REFUSED)
        detail = response.text.replace(self.key, "[key]") if self.key else response.text
        return NoAnswer(_failed_call(status), "call", detail=detail)


def _failed_call(status: int) -> str:
    if status == 429:
        return "The rate limit held through every retry (HTTP 429)."
    if status >= 500 or status in (408, 409):
        return f"The server failed through every retry (HTTP {status}). Try again later."
    return (
        f"The server rejected the request (HTTP {status}). Some models take no temperature, "
        "and some give no structured output."
    )


def _never_retry_on_quota(response: httpx2.Response) -> None:
    """Stop the SDK from retrying a 429 that means no credit is left, as waiting cannot fix it."""
    if response.status_code == 429 and _NO_QUOTA.search(response.read().decode(errors="replace")):
        response.headers["x-should-retry"] = "false"


def count_in(usage: object, *names: str) -> int | None:
    """Add up token counts. Compatible servers may leave them out, and the SDKs do not check."""
    counts = [count for name in names if isinstance(count := getattr(usage, name, None), int)]
    return max(0, sum(counts)) if counts else None
