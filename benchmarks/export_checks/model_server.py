"""A server on the loopback address that gives scripted replies in four providers' formats."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any, NamedTuple

Json = dict[str, Any]


class Reply(NamedTuple):
    """`calls` are names with arguments. `searches` adds a web search that the provider runs."""

    text: str = ""
    thought: str = ""
    calls: Sequence[tuple[str, Json]] = ()
    searches: bool = False
    status: int = 200


def _chat(reply: Reply) -> Json:
    functions = ({"name": name, "arguments": json.dumps(given)} for name, given in reply.calls)
    calls = [{"id": "c", "type": "function", "function": each} for each in functions]
    message: Json = {"role": "assistant", "content": reply.text or (None if calls else "")}
    message |= {"tool_calls": calls} if calls else {}
    message |= {"reasoning_content": reply.thought} if reply.thought else {}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"prompt_tokens": 60, "completion_tokens": 40, "total_tokens": 100}
    made = {"id": "r", "object": "chat.completion", "created": 1, "model": "mock"}
    return made | {"choices": [choice], "usage": usage}


def _responses(reply: Reply) -> Json:
    summary = [{"type": "summary_text", "text": reply.thought}] * bool(reply.thought)
    items: list[Json] = [{"type": "reasoning", "id": "rs", "summary": summary}]
    if reply.searches:
        action = {"type": "search", "query": "approved"}
        items.append({"type": "web_search_call", "id": "ws", "action": action})
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        items.append({"type": "message", "id": "m", "role": "assistant", "content": content})
    for name, given in reply.calls:
        call = {"type": "function_call", "call_id": "c", "status": "completed"}
        items.append(call | {"name": name, "arguments": json.dumps(given)})
    usage = {"input_tokens": 60, "output_tokens": 40, "total_tokens": 100}
    return {"id": "r", "object": "response", "status": "completed", "output": items, "usage": usage}


def _anthropic(reply: Reply) -> Json:
    blocks: list[Json] = []
    if reply.thought:
        blocks.append({"type": "thinking", "thinking": reply.thought, "signature": "c2ln"})
    if reply.searches:
        blocks.append({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}})
        blocks.append({"type": "web_search_tool_result", "tool_use_id": "s", "content": []})
    if reply.text:
        blocks.append({"type": "text", "text": reply.text})
    for name, given in reply.calls:
        blocks.append({"type": "tool_use", "id": "c", "name": name, "input": given})
    return {
        **{"id": "r", "type": "message", "role": "assistant", "content": blocks},
        "stop_reason": "tool_use" if reply.calls else "end_turn",
        "usage": {"input_tokens": 60, "output_tokens": 40},
    }


def _gemini(reply: Reply) -> Json:
    parts: list[Json] = [{"text": reply.thought, "thought": True}] * bool(reply.thought)
    parts += [{"text": reply.text}] * bool(reply.text)
    for name, given in reply.calls:
        parts.append({"functionCall": {"name": name, "args": given}, "thoughtSignature": "c2ln"})
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 60, "candidatesTokenCount": 40, "totalTokenCount": 100}
    return {"candidates": [candidate], "usageMetadata": usage}


FORMATS = {"chat": _chat, "responses": _responses, "anthropic": _anthropic, "gemini": _gemini}


@contextmanager
def serving(reply_to: Callable[[str], Reply]) -> Iterator[int]:
    """Yields the port. A path begins with the format, and `reply_to` is given a request's body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = self.rfile.read(int(self.headers["Content-Length"])).decode()
            reply = reply_to(request)
            body = json.dumps(FORMATS[self.path.split("/")[1]](reply)).encode()
            self.send_response(reply.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
