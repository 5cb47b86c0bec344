"""Anthropic's Messages API."""

from typing import Any

import anthropic
from anthropic.types import Message

from curation.judging.clients.endpoint import CUT_OFF, REFUSED, TOO_LONG, Endpoint, count_in
from curation.judging.prompts import Request
from curation.judging.replies import Reply

_FINISHED = ("end_turn", "stop_sequence")
_PROBLEMS = {"max_tokens": CUT_OFF, "refusal": REFUSED, "model_context_window_exceeded": TOO_LONG}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class AnthropicClient:
    def __init__(self, endpoint: Endpoint, *, timeout: float, retries: int) -> None:
        self._endpoint = endpoint
        self._library = anthropic.Anthropic(
            # Given no key, the library would look for credentials of its own.
            api_key=endpoint.key or "none",
            base_url=endpoint.url,
            timeout=timeout,
            max_retries=retries,
            open_telemetry=False,
            http_client=anthropic.DefaultHttpxClient(**endpoint.http_options("x-api-key")),
        )

    def ask(self, request: Request) -> Reply:
        try:
            return _reply(self._library.messages.create(**_parameters(request)))
        except anthropic.APIStatusError as error:
            raise self._endpoint.refusal(error.response) from None
        except anthropic.APIConnectionError as error:
            timed_out = isinstance(error, anthropic.APITimeoutError)
            raise self._endpoint.unreachable(timed_out=timed_out) from None
        except (anthropic.APIError, AttributeError, TypeError, ValueError):
            raise self._endpoint.not_a_reply() from None

    def close(self) -> None:
        self._library.close()


def _parameters(request: Request) -> dict[str, Any]:
    definition = request.judge.definition
    # The library has no parameter for a temperature, so it goes in the body as it is.
    extra: dict[str, Any] = dict(definition.request)
    if definition.temperature is not None:
        extra["temperature"] = definition.temperature
    if definition.structured_output:
        given = extra.get("output_config")
        extra["output_config"] = (given if isinstance(given, dict) else {}) | {
            "format": {"type": "json_schema", "schema": request.reply_schema}
        }
    return {
        "model": definition.model,
        "system": request.system,
        "messages": [{"role": "user", "content": request.user}],
        "max_tokens": definition.max_output_tokens,
        "extra_body": extra,
    }


def _reply(message: Message) -> Reply:
    unfinished = _PROBLEMS.get(message.stop_reason or "", "The model stopped before it answered.")
    return Reply(
        text="".join(block.text for block in message.content if block.type == "text"),
        model=message.model,
        input_tokens=count_in(message.usage, *_INPUT_COUNTS),
        output_tokens=count_in(message.usage, "output_tokens"),
        problem=None if message.stop_reason in _FINISHED else unfinished,
    )
