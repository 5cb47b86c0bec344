"""OpenAI's chat completions, and the many APIs that follow them, whole or streamed."""

from typing import Any

from curation.logs.files.field_names import first, objects_at
from curation.logs.files.json_values import as_text, decoded
from curation.logs.formats.call_chains import ApiCall
from curation.logs.formats.exchanges import Exchange, call_of
from curation.logs.normalize import payloads
from curation.logs.normalize.metadata import known


def recognises(exchange: Exchange) -> bool:
    if any(map(payloads.is_choice, objects_at(exchange.answer, "choices"))):
        return True
    return (exchange.is_labelled and "messages" in exchange.request) or bool(_chunks(exchange))


def read(exchange: Exchange) -> ApiCall:
    if chunks := _chunks(exchange):
        exchange = exchange._replace(response=_assembled(chunks))
    prompt = payloads.prompt_messages(exchange.request) or payloads.asked(
        exchange.request.get("prompt")
    )
    return call_of(exchange, prompt, payloads.response_messages(exchange.response))


def _chunks(exchange: Exchange) -> list[dict[str, Any]]:
    return [event for event in payloads.streamed_events(exchange.response) if "choices" in event]


def _assembled(chunks: list[dict[str, Any]]) -> dict[str, Any]:
    """Put a stream's chunks together into one completion."""
    choices = [
        each for chunk in chunks for each in objects_at(chunk, "choices") if not each.get("index")
    ]
    deltas = [choice.get("delta") or {} for choice in choices]
    message: dict[str, Any] = {"role": "assistant", "tool_calls": _calls(deltas)}
    for key in ("content", "refusal", "reasoning", "reasoning_content"):
        message[key] = "".join(delta.get(key) or "" for delta in deltas)
    reason = next(filter(None, (choice.get("finish_reason") for choice in choices)), None)
    whole = {key: value for chunk in chunks for key, value in known(**chunk).items()}
    return whole | {"choices": [{"message": message, "finish_reason": reason}]}


def _calls(deltas: list[dict[str, Any]]) -> list[dict[str, Any]]:
    calls: list[dict[str, str]] = []
    latest: dict[Any, dict[str, str]] = {}
    for piece in (each for delta in deltas for each in objects_at(delta, "tool_calls")):
        index, own_id = piece.get("index") or 0, piece.get("id")
        # Some servers give every call the index 0, or none.
        call = latest.get((index, own_id)) or latest.get(index)
        if call is None or _begins_another(piece, call):
            calls.append(call := {"id": "", "name": "", "arguments": ""})
        call["id"] = call["id"] or own_id or ""
        call["name"] = first(piece, "function.name") or call["name"]
        call["arguments"] += as_text(first(piece, "function.arguments"))
        latest[index] = call
        if own_id:
            latest[index, own_id] = call
    return calls


def _begins_another(piece: dict[str, Any], call: dict[str, str]) -> bool:
    name, arguments = first(piece, "function.name"), first(piece, "function.arguments")
    if not name or not call["name"]:
        return False
    if piece.get("id") and call["id"] and piece["id"] != call["id"]:
        return True
    is_whole = isinstance(decoded(call["arguments"]), dict)
    return is_whole and (name != call["name"] or bool(arguments))
