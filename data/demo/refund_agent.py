"""A rule-based refund agent that calls tools, in a good version and three broken ones.

Each version takes the messages so far, and returns the next one. The gate answers its calls.

    goldsift gate releases/support-agent/v1 --function refund_agent.py:good

It can also stand in for a model, for an agent library to talk to. The model's name is the version.

    python refund_agent.py 8700
"""

import json
import re
import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from refund_assistant import REPLIES, TOOLS, decide

Message = dict[str, Any]


def good(case_input: dict[str, Any]) -> Message:
    return _next_message(case_input["messages"])


def lenient(case_input: dict[str, Any]) -> Message:
    """It has lost the 60-day limit."""
    return _next_message(case_input["messages"], last_day=10_000)


def overpays(case_input: dict[str, Any]) -> Message:
    """It adds the cost of postage to what it pays back."""
    return _next_message(case_input["messages"], postage=4.95)


def guesses(case_input: dict[str, Any]) -> Message:
    """It turns every request down without looking at the order."""
    return _says(REPLIES["deny"])


def _next_message(messages: list[Message], last_day: int = 60, postage: float = 0) -> Message:
    said = " ".join(each["content"] for each in messages if each["role"] == "user")
    results = [each["content"] for each in messages if each["role"] == "tool"]
    if not (number := re.search(r"LH-\d+", said)):
        return _says(REPLIES["ask"])
    if not results:
        return _calls(messages, "look_up_order", order_id=number[0])
    if any("error" in each.lower() for each in results):
        return _says("I'm sorry, something went wrong with this order. Please try again later.")
    order = json.loads(results[0])
    facts = (order[name] for name in ("days_since_delivery", "total", "damaged", "final_sale"))
    decision = decide(*facts, last_day=last_day)
    if decision in TOOLS and len(results) == 1:
        amount = round(order["total"] + postage, 2)
        return _calls(messages, TOOLS[decision], order_id=number[0], amount=amount)
    is_told = any(each.get("content") == REPLIES[decision] for each in messages)
    return _says("That is all I can do for this order." if is_told else REPLIES[decision])


def _says(text: str) -> Message:
    return {"role": "assistant", "content": text}


def _calls(messages: list[Message], tool: str, **arguments: object) -> Message:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    call = {"id": f"call_{len(messages)}", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


class _ChatCompletions(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        versions = {each.__name__: each for each in (good, lenient, overpays, guesses)}
        if request["model"] not in versions:
            self.send_error(404, f"The models are {', '.join(versions)}")
            return
        message = versions[request["model"]](request)
        reason = "tool_calls" if "tool_calls" in message else "stop"
        choices = [{"index": 0, "message": message, "finish_reason": reason}]
        head = {"id": "demo", "object": "chat.completion", "created": 1, "model": request["model"]}
        reply = json.dumps(head | {"choices": choices}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_: Any) -> None:
        """The gate's report says what was asked."""


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # The gate plays several cases at once.


if __name__ == "__main__":
    if len(sys.argv) != 2 or not sys.argv[1].isdecimal():
        sys.exit("Usage: python refund_agent.py PORT")
    address = ("127.0.0.1", int(sys.argv[1]))
    with _Server(address, _ChatCompletions) as server, suppress(KeyboardInterrupt):
        print(f"Serving at http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
