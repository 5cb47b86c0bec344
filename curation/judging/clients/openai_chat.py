"""OpenAI's Chat Completions, which Ollama, vLLM and llama.cpp serve too."""

from typing import Any

import openai
from openai.types.chat import ChatCompletion

from curation.judging.clients.endpoint import CUT_OFF, REFUSED, Endpoint, count_in
from curation.judging.prompts import Request
from curation.judging.replies import Reply

_PROBLEMS = {"length": CUT_OFF, "content_filter": REFUSED}


class OpenAIClient:
    def __init__(self, endpoint: Endpoint, *, timeout: float, retries: int) -> None:
        self._endpoint = endpoint
        # OpenAI's reasoning models refuse the older name, and some local servers ignore the newer.
        self._limit_name = "max_completion_tokens" if endpoint.is_makers else "max_tokens"
        self._library = openai.OpenAI(
            api_key=endpoint.key or "none",
            base_url=endpoint.url,
            timeout=timeout,
            max_retries=retries,
            http_client=openai.DefaultHttpxClient(
                **endpoint.http_options("authorization", "Bearer ")
            ),
        )

    def ask(self, request: Request) -> Reply:
        try:
            return _reply(self._complete(request))
        except openai.APIStatusError as error:
            raise self._endpoint.refusal(error.response) from None
        except openai.APIConnectionError as error:
            timed_out = isinstance(error, openai.APITimeoutError)
            raise self._endpoint.unreachable(timed_out=timed_out) from None
        except (openai.APIError, AttributeError, LookupError, TypeError, ValueError):
            raise self._endpoint.not_a_reply() from None

    def close(self) -> None:
        self._library.close()

    def _complete(self, request: Request) -> ChatCompletion:
        limit_name = self._limit_name
        try:
            completion: ChatCompletion = self._library.chat.completions.create(
                **_parameters(request, limit_name)
            )
        except openai.BadRequestError as error:
            wants_newer = (error.param, error.code) == ("max_tokens", "unsupported_parameter")
            if not wants_newer or limit_name != "max_tokens":
                raise
            self._limit_name = "max_completion_tokens"  # A gateway in front of such a model.
            return self._complete(request)
        return completion


def _parameters(request: Request, limit_name: str) -> dict[str, Any]:
    definition = request.judge.definition
    parameters: dict[str, Any] = {
        "model": definition.model,
        "messages": request.messages,
        limit_name: definition.max_output_tokens,
        "extra_body": definition.request,
    }
    if definition.temperature is not None:
        parameters["temperature"] = definition.temperature
    if definition.structured_output:
        schema = {"name": "verdict", "strict": True, "schema": request.reply_schema}
        parameters["response_format"] = {"type": "json_schema", "json_schema": schema}
    return parameters


def _reply(completion: ChatCompletion) -> Reply:
    choice = completion.choices[0]
    return Reply(
        text=(choice.message.refusal or choice.message.content or "").strip(),
        model=completion.model,
        input_tokens=count_in(completion.usage, "prompt_tokens"),
        output_tokens=count_in(completion.usage, "completion_tokens"),
        problem=REFUSED if choice.message.refusal else _PROBLEMS.get(choice.finish_reason),
    )
