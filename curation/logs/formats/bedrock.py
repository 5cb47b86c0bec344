"""Amazon Bedrock's Converse API, and its invocation logs, which wrap the body of any model."""

from typing import Any

from curation.logs.files.field_names import first, object_at, objects_at
from curation.logs.files.json_values import as_text, decoded
from curation.logs.files.records import Unreadable
from curation.logs.formats import anthropic, openai_chat, openai_responses
from curation.logs.formats.call_chains import ApiCall
from curation.logs.formats.exchanges import Exchange, call_of, exchange_in
from curation.logs.normalize import payloads
from curation.logs.normalize.content import Turn
from curation.logs.normalize.messages import read_messages, said
from curation.logs.normalize.metadata import finish_reason, known, scalars
from curation.logs.normalize.transcripts import is_transcript
from curation.logs.normalize.values import number

_ABOUT_THE_CALL = ("timestamp", "requestId", "operation", "region")
_INPUT_COUNTS = ("inputTokenCount", "cacheReadInputTokenCount", "cacheWriteInputTokenCount")
# Where Titan, Llama, Mistral, Cohere, AI21 and the first Claude models put a reply and its end.
_LISTS = ("results", "outputs", "generations", "completions", "choices")
_TEXTS = ("outputText", "generation", "completion", "text", "data.text")
_ENDINGS = ("completionReason", "stop_reason", "finishReason.reason", "finish_reason")


def recognises(record: dict[str, Any]) -> bool:
    return bool(invocation_in(record)) or is_converse_call(exchange_in(record))


def invocation_in(record: dict[str, Any]) -> dict[str, Any]:
    """Return the log's record, which CloudWatch hands out as the message of an event."""
    for each in (record, object_at(record, "message", "@message")):
        if each.get("schemaType") == "ModelInvocationLog":
            return each
    return {}


def is_converse_call(exchange: Exchange) -> bool:
    return "messages" in exchange.request and _is_converse(exchange)


def _is_converse(exchange: Exchange) -> bool:
    is_whole = "stopReason" in exchange.answer and "output" in exchange.answer
    return is_whole or any("contentBlockDelta" in each for each in _events(exchange))


def read_invocation(logged: dict[str, Any]) -> ApiCall:
    call = _read_bodies(_exchange(logged))
    call.draft.metadata |= known(model=logged.get("modelId")) | _token_counts(logged)
    return call


def _exchange(logged: dict[str, Any]) -> Exchange:
    sent, got = object_at(logged, "input"), object_at(logged, "output")
    request, response = decoded(sent.get("inputBodyJson")), decoded(got.get("outputBodyJson"))
    if (not request and sent.get("inputBodyS3Path")) or (
        not response and got.get("outputBodyS3Path")
    ):
        raise Unreadable("Bedrock stored its body apart, at the S3 path that the record gives")
    if not isinstance(request, dict):
        raise Unreadable("it was logged without its text; turn on text delivery in Bedrock")
    if not response and not logged.get("errorCode"):
        raise Unreadable("it holds no reply, as is usual for an embedding or an image")
    envelope = known(
        **{key: logged.get(key) for key in _ABOUT_THE_CALL},
        error=logged.get("errorCode"),
        metadata=scalars(object_at(logged, "requestMetadata")) or None,
    )
    return Exchange(request, response, envelope)


def _read_bodies(exchange: Exchange) -> ApiCall:
    if _is_converse(exchange):
        return read_converse(exchange)
    for api in (anthropic, openai_responses, openai_chat):
        if api.recognises(exchange):
            call: ApiCall = api.read(exchange)
            return call
    return _read_completion(exchange)


def _token_counts(logged: dict[str, Any]) -> dict[str, Any]:
    """Bedrock counts cached input apart from the rest."""
    counts = [number(object_at(logged, "input").get(key)) for key in _INPUT_COUNTS]
    written = number(object_at(logged, "output").get("outputTokenCount"))
    if counts[0] is None or written is None:
        return {}
    spent = sum(filter(None, counts))
    return {"input_tokens": spent, "output_tokens": written, "tokens": spent + written}


def _events(exchange: Exchange) -> list[dict[str, Any]]:
    return payloads.streamed_events(exchange.answer.get("stream") or exchange.response)


def read_converse(exchange: Exchange) -> ApiCall:
    if events := _events(exchange):
        exchange = exchange._replace(response=_assembled(events))
    prompt = payloads.prompt_messages(exchange.request)
    call = call_of(exchange, prompt, payloads.reply_messages(exchange.response))
    facts = known(
        model=exchange.request.get("modelId"),
        latency_ms=first(exchange.answer, "metrics.latencyMs"),
    )
    call.draft.metadata = facts | call.draft.metadata
    return call


def _assembled(events: list[dict[str, Any]]) -> dict[str, Any]:
    """Put a stream's events together. Nova starts a block for each word, so all text is joined."""
    whole: dict[str, Any] = {}
    texts, thoughts = [], []
    calls: dict[Any, dict[str, Any]] = {}
    for event in events:
        whole |= object_at(event, "messageStop", "metadata")
        block = object_at(event, "contentBlockStart", "contentBlockDelta")
        texts.append(as_text(first(block, "delta.text")))
        thoughts.append(as_text(first(block, "delta.reasoningContent.text")))
        if started := object_at(block, "start.toolUse"):
            calls[block.get("contentBlockIndex")] = started | {"input": ""}
        elif piece := first(block, "delta.toolUse.input"):
            calls[block.get("contentBlockIndex")]["input"] += piece
    content = [{"text": "".join(texts)}, *({"toolUse": call} for call in calls.values())]
    message = {"role": "assistant", "content": content, "reasoning": "".join(thoughts)}
    return whole | {"output": {"message": message}}


def _read_completion(exchange: Exchange) -> ApiCall:
    """Read a model that takes a prompt and gives a text, or a call that failed."""
    events = _events(exchange) or [exchange.answer]
    pieces = [next(iter(objects_at(event, *_LISTS)), event) for event in events]
    text = "".join(each for piece in pieces if isinstance(each := first(piece, *_TEXTS), str))
    prompt = _prompt(exchange.request)
    if not prompt or not (text or "error" in exchange.envelope):
        raise Unreadable("its model's request or response has a shape that Goldsift does not know")
    reply = said("assistant", text) if text else []
    call = call_of(exchange._replace(response=None), prompt, reply)
    ending = next(filter(None, (first(piece, *_ENDINGS) for piece in reversed(pieces))), None)
    call.draft.metadata |= known(finish_reason=finish_reason(ending))
    call.draft.documents = payloads.read_documents(exchange.request.get("documents"))
    return call


def _prompt(request: dict[str, Any]) -> list[Turn]:
    text = first(request, "inputText", "prompt", "message")
    if not isinstance(text, str):
        return payloads.prompt_messages(request)
    asked = read_messages(text) if is_transcript(text) else said("user", text)
    earlier = read_messages(objects_at(request, "chat_history"))
    return payloads.with_system(request.get("preamble"), earlier + asked)
