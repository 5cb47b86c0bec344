"""A rule-based refund assistant that follows policy.md, in a good and a broken version.

Both take a golden case's input: a conversation (`messages`, with the order lookup's result among
them) or the facts themselves (`days`, and optionally `total`, `damaged`, `final_sale`).

    goldsift gate RELEASE --function refund_assistant.py:good

    python refund_assistant.py good 8600 &
    goldsift gate RELEASE --url http://127.0.0.1:8600
"""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

REPLIES = {
    "refund": "Your refund is approved. It will reach you in 5 to 7 business days.",
    "credit": "It is past the 30 days for a refund, so I have added store credit for you.",
    "deny": "I'm sorry, but our policy does not let me refund this order.",
    "escalate": "This amount needs a supervisor, who will answer within 2 business days.",
    "ask": "Could you give me the order number?",
}
TOOLS = {"refund": "issue_refund", "credit": "issue_store_credit", "escalate": "ask_supervisor"}


def decide(days: int, total: float, damaged: bool, final_sale: bool, *, last_day: int = 60) -> str:
    if days > last_day or (final_sale and not damaged):
        return "deny"
    if total > 500:
        return "escalate"
    return "refund" if damaged or days <= 30 else "credit"


def good(case_input: dict[str, Any]) -> dict[str, Any]:
    return _answer(case_input, last_day=60)


def broken(case_input: dict[str, Any]) -> dict[str, Any]:
    """As if a prompt change had lost the 60-day limit."""
    return _answer(case_input, last_day=10_000)


def careless(case_input: dict[str, Any]) -> dict[str, Any]:
    """An earlier mistake, which the demo's first release catches: it skips the order's flags."""
    return _answer(case_input, last_day=60, damaged=False, final_sale=False)


def _answer(case_input: dict[str, Any], last_day: int, **misread: bool) -> dict[str, Any]:
    order = (_looked_up_order(case_input.get("messages", [])) or case_input) | misread
    days = order.get("days_since_delivery", order.get("days"))
    decision = "ask"
    if days is not None:
        facts = (order.get("total", 0), order.get("damaged", False), order.get("final_sale", False))
        decision = decide(days, *facts, last_day=last_day)
    calls = []
    if decision in TOOLS:
        arguments = {"order_id": order.get("order_id"), "amount": order.get("total")}
        calls.append({"name": TOOLS[decision], "arguments": arguments})
    return {"output": {"decision": decision, "reply": REPLIES[decision]}, "tool_calls": calls}


def _looked_up_order(messages: list[dict[str, Any]]) -> dict[str, Any] | None:
    results = [json.loads(each["content"]) for each in messages if each["role"] == "tool"]
    return next((result for result in results if "days_since_delivery" in result), None)


def serve(assistant: Callable[[dict[str, Any]], dict[str, Any]], port: int) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            reply = json.dumps(assistant(request["input"])).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        def log_message(self, *_: Any) -> None:
            """The gate's report says what was asked."""

    class Server(ThreadingHTTPServer):
        request_queue_size = 128  # The gate opens several connections at once.

    with Server(("127.0.0.1", port), Handler) as server, suppress(KeyboardInterrupt):
        print(f"Serving at http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["good" | "broken" as version, port] if port.isdecimal():
            serve(good if version == "good" else broken, int(port))
        case _:
            sys.exit("Usage: python refund_assistant.py good|broken PORT")
