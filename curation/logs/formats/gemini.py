"""Gemini's `generateContent`, whole or streamed, as REST and the SDKs spell it."""

from typing import Any

from curation.logs.files.field_names import first, objects_at, objects_in
from curation.logs.formats.call_chains import ApiCall
from curation.logs.formats.exchanges import Exchange, call_of
from curation.logs.normalize import payloads
from curation.logs.normalize.content import Turn, holds_blocks
from curation.logs.normalize.messages import read_messages, said
from curation.logs.normalize.metadata import known

_OF_A_RESPONSE = ("candidates", "promptFeedback", "prompt_feedback")


def recognises(exchange: Exchange) -> bool:
    if first(exchange.request, "contents") is None:
        return False
    contents = exchange.request["contents"]
    responses = [exchange.request, exchange.answer, *payloads.streamed_events(exchange.response)]
    return any(first(each, *_OF_A_RESPONSE) for each in responses) or any(
        "parts" in each for each in objects_in(contents)
    )


def read(exchange: Exchange) -> ApiCall:
    request = exchange.request
    if chunks := payloads.streamed_events(exchange.response):
        is_stream = any(first(each, *_OF_A_RESPONSE) for each in chunks)
        exchange = exchange._replace(response=_assembled(chunks)) if is_stream else exchange
    elif exchange.response is None and first(request, *_OF_A_RESPONSE):
        exchange = exchange._replace(response=request)
    if blocked := first(
        exchange.answer, "promptFeedback.blockReason", "prompt_feedback.block_reason"
    ):
        error = f"The prompt was blocked: {blocked}"
        exchange = exchange._replace(response=exchange.answer | {"error": error})
    prompt = _prompt(request)
    call = call_of(exchange, prompt, _reply(exchange))
    call.draft.documents = call.draft.documents or grounding(_candidate(exchange.answer))
    if exchange.response is None and prompt[-1]["role"] == "assistant":
        call.sent = None  # A whole conversation, as in a file for tuning.
    return call


def _prompt(request: dict[str, Any]) -> list[Turn]:
    """The SDKs also take the contents of one message by themselves, as text or parts."""
    contents = request["contents"]
    if payloads.prompt_messages(contents):
        return payloads.prompt_messages({**request, "messages": None})
    listed = contents if isinstance(contents, list) else [contents]
    parts = [{"text": each} if isinstance(each, str) else each for each in listed]
    turns = said("user", parts if holds_blocks(parts) else contents)
    return payloads.with_system(payloads.system_prompt(request), turns)


def _reply(exchange: Exchange) -> list[Turn]:
    # The SDK lists here the prompt, and then the calls that it ran for the application.
    ran = objects_at(
        exchange.answer, "automaticFunctionCallingHistory", "automatic_function_calling_history"
    )
    reply = payloads.response_messages(exchange.response)
    is_the_applications = exchange.response and not {*_OF_A_RESPONSE, "error"} & {*exchange.answer}
    if not reply and is_the_applications:  # Such as {"text": "..."}.
        reply = payloads.answered(exchange.response)
    return read_messages(ran) + reply


def _candidate(response: dict[str, Any]) -> dict[str, Any]:
    return next((each for each in objects_at(response, "candidates") if not each.get("index")), {})


def grounding(candidate: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the passages that were retrieved for a reply. Web results come without their text."""
    chunks = objects_at(
        candidate, "groundingMetadata.groundingChunks", "grounding_metadata.grounding_chunks"
    )
    passages = (first(chunk, "retrievedContext", "retrieved_context") for chunk in chunks)
    return payloads.read_documents(
        [{"id": each.get("uri")} | each for each in passages if first(each, "text")]
    )


def _assembled(chunks: list[dict[str, Any]]) -> dict[str, Any]:
    """Put a stream's chunks together into one response. Each has the running count of tokens."""
    candidates = [each for each in map(_candidate, chunks) if each]
    parts: list[dict[str, Any]] = []
    for part in (each for one in candidates for each in objects_at(one, "content.parts")):
        last = parts[-1] if parts else {}
        is_alike = bool(last.get("thought")) == bool(part.get("thought"))
        if is_alike and isinstance(part.get("text"), str) and isinstance(last.get("text"), str):
            parts[-1] = last | {"text": last["text"] + part["text"]}
        else:
            parts.append(part)
    whole = _latest(chunks)
    if candidates:
        whole["candidates"] = [_latest(candidates) | {"content": {"role": "model", "parts": parts}}]
    return whole


def _latest(objects: list[dict[str, Any]]) -> dict[str, Any]:
    return {key: value for each in objects for key, value in known(**each).items()}
