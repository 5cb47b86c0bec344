import json
import threading
import time
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from curation.gate.targets import calls
from curation.gate.targets.http import asked_pause

DENY = (200, {"Content-Type": "application/json"}, b'{"decision": "deny"}')
APPLICATION = """
import asyncio, os, re, sys, threading, time
together, loops, tries = threading.Barrier(3), set(), []
def good(given):
    print("chatter")
    together.wait(20)
    return {"output": {"decision": "deny"}, "tokens": 5, "model": "m-1"}
async def waits(given):
    loops.add(asyncio.get_running_loop())
    if given["days"] == 70:
        sys.exit()
    await asyncio.sleep(0.01)
    return {"decision": "deny" if len(loops) == 1 else "no"}
def hangs(given):
    re.match(r"(a*)*$", "a" * 99 + "b")
def crashes(given):
    os._exit(1)
def raises(given):
    raise KeyError("ann.okonkwo@example.com")
def streams(given):
    yield from ('{"decision": "de', None, 'ny"}')
async def streams_later(given):
    for piece in streams(given):
        yield piece
def streams_objects(given):
    yield {"decision": "deny"}
def breaks_off(given):
    yield from streams(given)
    raise KeyError
def recovers(given):
    tries.append(given)
    if tries.count(given) == 1:
        raise ConnectionResetError
    return {"decision": "deny"}
"""


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(calls, "FIRST_PAUSE_SECONDS", 0.001)


@pytest.fixture
def server():
    """Gives its `replies` in turn, and then the last one for ever."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            made.asked.append((time.monotonic(), self.path, self.headers, body))
            status, headers, reply = made.replies.pop(0) if made.replies[1:] else made.replies[0]
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply)
            if made.stalls:
                made.over.wait(20)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as made:
        made.asked, made.replies, made.stalls, made.over = [], [DENY], False, threading.Event()
        made.url = f"http://127.0.0.1:{made.server_port}"
        threading.Thread(target=made.serve_forever, args=[0.01], daemon=True).start()
        yield made
        made.over.set()
        made.shutdown()


@pytest.fixture
def ask(goldsift, release_folder, server):
    def run(*options, url=server.url):
        return goldsift("gate", release_folder, "--url", url, "--tag=quick", "--json", *options)

    return run


@pytest.fixture
def call(goldsift, release_folder, tmp_path):
    (file := tmp_path / "application.py").write_text(APPLICATION)

    def run(name, *options):
        return goldsift("gate", release_folder, "--function", f"{file}:{name}", "--json", *options)

    return run


def test_an_endpoint_gets_the_input_and_headers_that_no_report_repeats(ask, server):
    server.replies = [DENY, (401, {}, b"bad key s3cret")]
    url = f"{server.url}/s3cret?key=s3cret"
    result = ask("--header", "X-Key: s3cret", "--repeat", 2, url=url)
    _, _, headers, body = server.asked[0]
    assert (headers["X-Key"], body) == ("s3cret", {"id": "c0", "input": {"days": 70}})
    assert (result.json["cases"][0]["why"], result.code) == ("the endpoint answered HTTP 401", 3)
    refused = ask("--header", "X-Key s3cret")
    assert (refused.code, "s3cret" in result.out + result.err + refused.err) == (2, False)


def test_a_busy_endpoint_is_asked_again_no_sooner_than_it_says(ask, server):
    server.replies = [(429, {"Retry-After": "1"}, b""), (503, {}, b""), DENY]
    assert ask().json["passed"] == 1
    assert server.asked[1][0] - server.asked[0][0] >= 1


@pytest.mark.parametrize(
    ("reply", "requests", "why"),
    [
        ((500, {}, b""), 4, "HTTP 500"),
        ((429, {"Retry-After": "3600"}, b""), 1, "HTTP 429"),
        ((307, {"Location": "/elsewhere"}, b""), 1, "redirects are not followed"),
        ((200, {"Content-Type": "text/html"}, b"<p>Back soon"), 1, "text/html"),
        ((200, {"Content-Type": "application/json"}, b'{"dec'), 1, "not valid JSON"),
        ((200, {"Content-Length": "99"}, b"cut"), 4, "cannot be reached"),
        ((200, {}, b'{"error": "overloaded"}'), 1, "reported an error"),
        ((200, {}, b'{"error": "overloaded", "retry": 5}'), 1, "reported an error"),
        ((202, {}, b'{"job": 7}'), 1, "HTTP 202"),
        ((200, {"Content-Type": "application/x-ndjson"}, b"{}\n{}"), 1, "ndjson"),
        ((204, {}, b""), 1, "no output"),
    ],
)
def test_an_outage_is_neither_green_nor_red(ask, server, reply, requests, why):
    server.replies = [reply]
    result = ask()
    assert (result.code, len(server.asked)) == (3, requests)
    assert why in result.json["cases"][0]["why"]


def test_a_long_outage_stops_the_retries(ask, server):
    server.replies = [(503, {}, b"")]
    assert (ask("--repeat", 30, "--concurrency", 1).code, len(server.asked)) == (3, 10 * 4 + 20)


def test_a_reply_that_never_ends_times_out(ask, server):
    server.stalls = True
    assert ask("--timeout", 0.2).json["cases"][0]["why"] == "no answer within 0.2 s"


def test_a_chat_completion_gives_its_message_model_and_fingerprint(ask, server):
    message = {"role": "assistant", "content": '{"decision": "deny"}'}
    completion = {"object": "chat.completion", "choices": [{"message": message}], "model": "m"}
    server.replies = [(200, {}, json.dumps(completion | {"system_fingerprint": "fp"}).encode())]
    run = ask().json
    assert (run["passed"], run["models"], run["fingerprints"]) == (1, ["m"], ["fp"])


def test_retry_after_may_be_a_date():
    now = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)
    given = ("Mon, 02 Mar 2026 09:00:07 GMT", "Sun, 01 Mar 2026 09:00:00 GMT", "soon", "-1", "")
    assert [asked_pause(each, now) for each in given] == [7, 0, None, None, None]


def test_the_cache_replays_results_under_their_key_and_holds_no_output(ask, server, tmp_path):
    def run(key):
        result = ask("--cache-key", key, "--cache", tmp_path / "cache", "--retries", 0).json
        return result["outcome"], result["cached_attempts"]

    server.replies = [(500, {}, b""), (200, {}, b'{"decision": "ann.okonkwo@example.com"}'), DENY]
    assert [run(key) for key in ("v1", "v1", "v1", "v2")] == [
        ("cannot_tell", 0),
        ("regression", 0),
        ("regression", 1),
        ("pass", 0),
    ]
    assert len(server.asked) == 3
    assert not any("okonkwo" in each.read_text() for each in (tmp_path / "cache").iterdir())


def test_a_function_is_called_concurrently_and_its_printing_stays_out_of_the_json(call):
    run = call("good", "--repeat", 2).json
    assert (run["passed"], run["attempts"], run["usage"]["tokens"]) == (3, 6, 30)


@pytest.mark.parametrize(
    ("name", "options", "passed", "why"),
    [
        ("waits", [], 2, "the function raised SystemExit"),
        ("hangs", ["--timeout", 0.2], 0, "no answer within 0.2 s"),
        ("crashes", ["--concurrency", 1], 0, "the function's process ended"),
        ("raises", [], 0, "the function raised KeyError"),
        ("recovers", [], 3, None),
        ("streams", [], 3, None),
        ("streams_later", [], 3, None),
        ("streams_objects", [], 0, "the function yielded pieces that are not text"),
        ("breaks_off", [], 0, "the function raised KeyError"),
    ],
)
def test_whatever_a_function_does_the_gate_reports(call, name, options, passed, why):
    result = call(name, *options)
    assert (result.json["passed"], result.json["cases"][0].get("why")) == (passed, why)
    assert (result.code, "okonkwo" in result.out) == (3 if why else 0, False)


def test_a_function_that_is_not_there_is_a_mistake_and_no_outage(call):
    result = call("missing")
    assert (result.code, "has no attribute 'missing'" in result.err) == (2, True)
