"""Anthropic's Messages API, whole or streamed. Tool results come inside a user's message."""

from typing import Any

from curation.logs.formats.call_chains import ApiCall
from curation.logs.formats.exchanges import Exchange, call_of
from curation.logs.normalize.messages import said
from curation.logs.normalize.metadata import known
from curation.logs.normalize.payloads import prompt_messages, streamed_events


def recognises(exchange: Exchange) -> bool:
    response = exchange.answer
    is_whole = "stop_reason" in response or (
        response.get("type") == "message" and "usage" in response
    )
    return (is_whole and "content" in response) or bool(_events(exchange))


def read(exchange: Exchange) -> ApiCall:
    if events := _events(exchange):
        exchange = exchange._replace(response=_assembled(events))
    reply = said("assistant", exchange.answer["content"]) if "content" in exchange.answer else []
    return call_of(exchange, prompt_messages(exchange.request), reply)


def _events(exchange: Exchange) -> list[dict[str, Any]]:
    events = streamed_events(exchange.response)
    return events if events and events[0].get("type") == "message_start" else []


def _assembled(events: list[dict[str, Any]]) -> dict[str, Any]:
    """Put a stream's events together into one message."""
    message = dict(events[0]["message"])
    blocks: dict[int, dict[str, Any]] = {}
    for event in events:
        match event.get("type"):
            case "content_block_start":
                blocks[event["index"]] = dict(event["content_block"])
            case "content_block_delta":
                _extend(blocks[event["index"]], event["delta"])
            case "message_delta":
                usage = message.get("usage", {}) | known(**event.get("usage", {}))
                message |= event["delta"] | {"usage": usage}
            case "error":
                message["error"] = event["error"]
    return message | {"content": list(blocks.values())}


def _extend(block: dict[str, Any], delta: dict[str, Any]) -> None:
    for piece, whole in (("text", "text"), ("thinking", "thinking"), ("partial_json", "arguments")):
        if piece in delta:
            block[whole] = block.get(whole, "") + delta[piece]
