"""A model that calls the tool twice at once, and replies when it is sent the results."""

import json
from itertools import count

from script import SCRIPT

MODEL = "scripted-1"
TIME = 1767605400
TOTAL = SCRIPT.input_tokens + SCRIPT.output_tokens
numbers = count(1)


def answer(path, request):
    """Return the body and the content type of the answer to a request."""
    replies = SCRIPT.results["7"] in json.dumps(request)
    number = next(numbers)
    if "/models/" in path:
        whole = gemini(replies)
        events = gemini_events(whole) if "stream" in path else None
    elif path.endswith("/responses"):
        whole = response(request, number, replies)
        events = response_events(whole) if request.get("stream") else None
    else:
        whole = completion(number, replies)
        events = chunks(whole) if request.get("stream") else None
    if events is None:
        return json.dumps(whole), "application/json"
    return "".join(f"data: {json.dumps(each)}\n\n" for each in events), "text/event-stream"


def calls(number):
    return [
        (f"{number}_{order}", {"name": SCRIPT.tool, "arguments": f'{{"order": {order}}}'})
        for order in SCRIPT.results
    ]


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def completion(number, replies):
    made = [{"id": f"call_{id}", "type": "function", "function": f} for id, f in calls(number)]
    message = {"content": SCRIPT.reply} if replies else {"content": None, "tool_calls": made}
    ending = "stop" if replies else "tool_calls"
    return {
        "id": f"chatcmpl-{number}",
        "object": "chat.completion",
        "created": TIME + number,
        "model": MODEL,
        "choices": [
            {"index": 0, "message": {"role": "assistant"} | message, "finish_reason": ending}
        ],
        "usage": {
            "prompt_tokens": SCRIPT.input_tokens,
            "completion_tokens": SCRIPT.output_tokens,
            "total_tokens": TOTAL,
            "prompt_tokens_details": {"cached_tokens": SCRIPT.cached_tokens},
        },
    }


def chunks(whole):
    (choice,) = whole["choices"]
    deltas = [{"role": "assistant"}]
    deltas += [{"content": half} for half in halves(choice["message"]["content"] or "") if half]
    for index, call in enumerate(choice["message"].get("tool_calls", ())):
        start, end = halves(call["function"]["arguments"])
        opening = call | {"index": index, "function": call["function"] | {"arguments": start}}
        rest = {"index": index, "function": {"arguments": end}}
        deltas += [{"tool_calls": [opening]}, {"tool_calls": [rest]}]
    chunk = whole | {"object": "chat.completion.chunk", "usage": None}
    for delta in [*deltas, {}]:
        ending = None if delta else choice["finish_reason"]
        yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": ending}]}
    yield chunk | {"choices": [], "usage": whole["usage"]}


def response(request, number, replies):
    text = {"type": "output_text", "text": SCRIPT.reply, "annotations": []}
    reply = [{"type": "message", "id": f"msg_{number}", "role": "assistant", "content": [text]}]
    made = [
        {"type": "function_call", "id": f"fc_{id}", "call_id": f"call_{id}"} | function
        for id, function in calls(number)
    ]
    summary = [{"type": "summary_text", "text": SCRIPT.reasoning}]
    items = [{"type": "reasoning", "id": f"rs_{number}", "summary": summary}]
    items += reply if replies else made
    conversation = request.get("conversation")
    return {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": TIME + number,
        "status": "completed",
        "model": MODEL,
        "output": [item | {"status": "completed"} for item in items],
        "instructions": request.get("instructions"),
        "previous_response_id": request.get("previous_response_id"),
        "conversation": {"id": conversation} if conversation else None,
        "tools": request.get("tools", []),
        "tool_choice": "auto",
        "parallel_tool_calls": True,
        "usage": {
            "input_tokens": SCRIPT.input_tokens,
            "output_tokens": SCRIPT.output_tokens,
            "total_tokens": TOTAL,
            "input_tokens_details": {
                "cached_tokens": SCRIPT.cached_tokens,
                "cache_write_tokens": 0,
            },
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }


def response_events(whole):
    events = [("created", {"response": whole | {"status": "in_progress", "output": []}})]
    for index, item in enumerate(whole["output"]):
        at = {"output_index": index, "item_id": item["id"]}
        field, part, kind, text = streamed_text(item)
        empty = {field: [] if part else ""}
        events.append(("output_item.added", at | {"item": item | empty}))
        if part:
            at |= {f"{field}_index": 0, "logprobs": []}
            events.append((f"{part}.added", at | {"part": item[field][0] | {"text": ""}}))
        events += [(f"{kind}.delta", at | {"delta": piece}) for piece in halves(text)]
        events.append(("output_item.done", at | {"item": item}))
    events.append(("completed", {"response": whole}))
    for number, (kind, fields) in enumerate(events):
        yield {"type": f"response.{kind}", "sequence_number": number} | fields


def streamed_text(item):
    """Return the field that grows, the events for its part and for its pieces, and its text."""
    return {
        "message": ("content", "content_part", "output_text", SCRIPT.reply),
        "reasoning": (
            "summary",
            "reasoning_summary_part",
            "reasoning_summary_text",
            SCRIPT.reasoning,
        ),
        "function_call": ("arguments", None, "function_call_arguments", item.get("arguments")),
    }[item["type"]]


def gemini(replies):
    made = [{"functionCall": {"name": SCRIPT.tool, "args": {"order": int(n)}}} for n in "78"]
    parts = [{"text": SCRIPT.reply}] if replies else made
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "modelVersion": MODEL,
        "usageMetadata": {
            "promptTokenCount": SCRIPT.input_tokens,
            "cachedContentTokenCount": SCRIPT.cached_tokens,
            "candidatesTokenCount": SCRIPT.output_tokens,
            "totalTokenCount": TOTAL,
        },
    }


def gemini_events(whole):
    (candidate,) = whole["candidates"]
    if "text" in candidate["content"]["parts"][0]:
        start, end = ({"role": "model", "parts": [{"text": t}]} for t in halves(SCRIPT.reply))
        yield {"candidates": [{"content": start}], "modelVersion": MODEL}
        whole = whole | {"candidates": [candidate | {"content": end}]}
    yield whole
