"""The items of OpenAI's Responses API that are not messages: reasoning, calls and results."""

import re
from typing import Any

from curation.logs.content import Turn, reasoning_in, text_in, tool_call, tool_result
from curation.logs.names import first

_ITEM_TYPE = re.compile(r"reasoning|item_reference|compaction|mcp_\w+|\w+_call(_output)?")


def is_item(message: dict[str, Any]) -> bool:
    kind = message.get("type")
    return "role" not in message and isinstance(kind, str) and bool(_ITEM_TYPE.fullmatch(kind))


def from_item(item: dict[str, Any]) -> list[Turn]:
    kind = item["type"]
    if kind == "reasoning":
        thought = reasoning_in(item)
        return [{"role": "assistant", "content": "", "reasoning": thought}] if thought else []
    if kind.endswith("_call_output"):
        return [tool_result(item)]
    if not kind.endswith("_call"):
        return []
    asked = {key: item[key] for key in ("queries", "code") if item.get(key)}
    call = tool_call({"name": kind.removesuffix("_call"), "parameters": asked} | item)
    turns: list[Turn] = [{"role": "assistant", "content": "", "tool_calls": [call]}]
    result = "[image]" if kind == "image_generation_call" else None
    if result := result or first(item, "output", "results", "outputs", "error"):
        turns.append({"role": "tool", "content": text_in(result), "tool_call_id": call["id"]})
    return turns
