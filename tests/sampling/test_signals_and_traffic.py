import pyarrow.parquet as pq
import pytest

from curation.model.conversation import Transcript
from curation.sampling.catalog.signals import signal_names, signals_of
from tests.sampling.chat_logs import chat, chats, stored, write


def signals(reply="Fine.", before=(), **metadata):
    messages = [*before, {"role": "assistant", "content": reply}]
    documents = [{"id": "kb-1", "text": "plan.pdf#page=4: Returns take 30 days."}]
    found = signals_of(Transcript(messages=messages, documents=documents), metadata)
    return " ".join(name for name in signal_names(found) if name != "refusal")


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("I’m sorry, but I can’t assist with that.", "refusal_policy"),
        ("I must decline.", "refusal_policy"),
        ("I do not have specific information on that.", "refusal_no_information"),
        ("The documents provided do not mention it.", "refusal_no_information"),
        ("That is outside my scope.", "refusal_out_of_scope"),
        ("I am unable to browse the web.", "refusal_capability"),
        ("I can't help but agree!", ""),
        ("Sure. " * 40 + "I cannot help with the rest.", ""),
        ("Sorry, I didn't catch that.", "fallback"),
        (" \n", "empty"),
        ('{"decision": "deny"', "invalid_json"),
        ("```json\n{'a': 1}\n```", "invalid_json"),
        ('```json\n{"a": 1}\n```\nThat is all.', ""),
        ("Error 502: no route", "error"),
        ("httpx.ReadTimeoutError: no answer", "error"),
        ('{"error": {"type": "overloaded"}}', "error"),
        ('{"error": null, "status": "failed"}', ""),
        ("Traceback (most recent call last):\n  File", "error"),
        ("503 Service Unavailable", "error"),
        ("Error handling matters.", ""),
        ("KeyError: the key is missing.\n\nUse `get`.", ""),
        ("Request timed out means that the server was slow.", ""),
        ("{name} is a template.", ""),
        ("See [kb-1], [1] and [plan.pdf#page=4].", ""),
        ("See [kb-2].", "invalid_citation"),
        ("See [1, 3].", "invalid_citation"),
        ("Use rows[7], `[9]`, [this](page) [sic].", ""),
    ],
)
def test_what_a_reply_signals(reply, expected):
    assert signals(reply) == expected


def test_what_the_log_and_the_tools_signal():
    assert signals(error="timeout", finish_reason="length") == "error cut_off"
    assert signals(error="FALSE", feedback=1) == ""
    assert {signals(feedback=each) for each in (False, "0", -1, "Thumbs down")} == {
        "negative_feedback"
    }
    call = {"role": "assistant", "tool_calls": [{"id": "t", "function": {"name": "find"}}]}
    assert signals(before=[call, call, {"role": "tool", "content": '{"error": null}'}]) == ""
    assert (
        signals(before=[call] * 3 + [{"role": "tool", "content": "Error: no"}])
        == "tool_error tool_loop"
    )


@pytest.mark.parametrize(
    ("key", "failed", "fine"),
    [
        ("status", "error", "ok"),
        ("Status", "FAILED", "completed"),
        ("status", "Timed out", "no error"),
        ("status", {"code": "STATUS_CODE_ERROR"}, {"code": "STATUS_CODE_OK"}),
        ("status", 429, 204),
        ("status_code", 500, 200),
        ("statusCode", "503.0", "5000"),
        ("http.status_code", "502 Bad Gateway", "200 OK"),
        ("level", "ERROR", "INFO"),
        ("success", False, True),
        ("is_error", "TRUE", "FALSE"),
        ("error_type", "RateLimitError", "None"),
        ("finish_reason", "error", "stop"),
        ("errors", ["no route"], []),
        ("upstream", {"http": {"status": 504}}, {"http": {"status": 200}}),
        ("attributes", {"exception.type": "OSError"}, {"order.status": "failed"}),
        ("extra", {"error": "no route"}, {"payment": {"error": "declined"}}),
        ("status", "APIConnectionError", "without_error"),
        ("status", "gateway_timeout", "pass"),
        ("status", "Failed: no route", "failsafe"),
        ("status", "UNAVAILABLE", "unavailable"),
        ("status", {"code": 2}, {"code": 1}),
        ("status", False, True),
        ("run_state", "failed", "Texas"),
        ("level", 50, 30),
        ("result", "error", "human error"),
        ("code", "rate_limit_exceeded", 500),
        ("stack_trace", "at main.js:3", ""),
    ],
)
def test_an_error_counts_however_it_is_logged(goldsift, tmp_path, key, failed, fine):
    records = [
        {"input": "Where is my parcel?", "output": "In Leeds.", key: fine},
        {"input": "And my refund?", "output": "It is", key: failed},
        {"input": "Hello?", key: failed},
        {"input": "Anyone?", "metadata": {key: failed}},
    ]
    overall = goldsift("traffic", write(tmp_path, records), "--json").json["overall"]
    assert (overall["conversations"], overall["signals"]["error"]["count"]) == (4, 3)


def day(number, errors, latency=100, model="m1"):
    fields = {"timestamp": f"2026-01-0{number}T10:00:00Z", "model": model}
    return [
        chat(f"{model}-{number}-{n}", error=n < errors, latency_ms=latency + n, **fields)
        for n in range(100)
    ]


def test_a_rise_is_named_and_fails_the_check(goldsift, tmp_path):
    file = write(tmp_path, day(1, 2) + day(2, 30, latency=500))
    result = goldsift("traffic", file, "--check")
    assert result.code == 1
    assert "Error rose from 2.0% to 30.0%." in result.out
    assert "Latency p95 rose from 194 ms to 594 ms." in result.out
    assert goldsift("traffic", file).code == 0


def test_a_scheduled_job_compares_with_the_files_that_it_kept(context, goldsift, tmp_path):
    def check(records):
        return goldsift("traffic", write(tmp_path, records), "--keep", "--check", "--json")

    assert check(day(1, 2)).code == 3
    steady = check(day(1, 2) + day(2, 4) + day(3, 0)[:1])
    assert (steady.code, steady.json["overall"]["conversations"]) == (0, 201)
    assert not stored(context)


def test_logs_without_times_cannot_pass_the_check(goldsift, tmp_path):
    result = goldsift("traffic", write(tmp_path, chats(50)), "--check")
    assert (result.code, "no times" in result.out) == (3, True)


def test_the_third_bad_day_fails_the_check_until_its_level_is_accepted(goldsift, tmp_path):
    errors = (3, 1, 2, 38, 41, 40)
    file = write(tmp_path, [each for at, n in enumerate(errors, 1) for each in day(at, n)])
    result = goldsift("traffic", file, "--check")
    assert result.code == 1
    assert "from 2.0% to 39.7%. The earlier level held from 2026-01-01 to 2026-01-03." in result.out
    assert goldsift("traffic", file, "--check", "--since", "2026-01-04").code == 0


@pytest.mark.parametrize("keep", [(), ("--keep",)])
def test_logs_that_are_partly_unreadable_cannot_pass_the_check(context, goldsift, tmp_path, keep):
    file = write(tmp_path, day(1, 2) + day(2, 2) + [{"note": "upstream closed"}] * 50)
    result = goldsift("traffic", file, "--check", *keep)
    assert (result.code, "20% of the records" in result.out) == (3, True)


def errors_in(goldsift, *arguments):
    overall = goldsift("traffic", *arguments, "--json").json["overall"]
    return overall["signals"]["error"]["count"], overall["conversations"]


def test_an_error_is_not_hidden_by_other_fields_and_a_tools_is_not_the_calls(goldsift, tmp_path):
    on_reply, on_tool = chat("a"), chat("b")
    on_reply["messages"][1]["status"] = "error"
    result = {"role": "tool", "content": '{"status": "failed"}', "status": "failed"}
    on_tool["messages"].insert(1, result)
    shadowed = chat("c", status="timeout", metadata={"status": "premium"})
    business = chat("d", order={"status": "failed"}, metadata={"payment_error": "declined"})
    assert errors_in(goldsift, write(tmp_path, [on_reply, shadowed])) == (2, 2)
    assert errors_in(goldsift, write(tmp_path, [on_tool, business])) == (0, 2)
    turns = [("user", "ok"), ("assistant", "error"), ("user", "ok"), ("assistant", "ok")]
    rows = [{"chat_id": 1, "role": role, "content": "Hi", "status": s} for role, s in turns]
    assert errors_in(goldsift, write(tmp_path, rows)) == (1, 1)


CALM = [each for number in range(1, 9) for each in day(number, 2)]
LATE = {"timestamp": "2026-01-08T11:00:00Z"}


@pytest.mark.parametrize(
    ("more", "code", "counts"),
    [
        ([LATE | {"http": {"status": 503}}] * 30, 1, (46, 830)),
        ([each | LATE | {"error": True} for each in day(8, 0)[50:80]], 1, (46, 830)),
        ([each | {"error": True} for each in day(8, 0)[50:80]], 1, (46, 830)),
        ([LATE | {"note": "closed"}] * 15, 3, (16, 800)),
        (["closed"] * 15, 3, (16, 800)),
        ([{"timestamp": "2026-01-02T11:00:00Z", "note": "closed"}] * 15, 0, (16, 800)),
        (day(8, 2), 0, (16, 800)),
    ],
    ids=["no messages", "retried", "retried at once", "unread", "untimed", "long ago", "copies"],
)
def test_records_that_are_no_conversation_count_in_their_period_and_are_kept_once(
    context, goldsift, tmp_path, more, code, counts
):
    file = write(tmp_path, CALM + more)
    for arguments in ((file,), (file, "--keep"), (file, "--keep"), ()):
        result = goldsift("traffic", *arguments, "--check", "--json")
        overall = result.json["overall"]
        assert (overall["signals"]["error"]["count"], overall["conversations"]) == counts
        assert result.code == code


def test_a_failed_attempt_counts_when_its_conversation_was_kept_before(context, goldsift, tmp_path):
    goldsift("traffic", write(tmp_path, [chat("a")]), "--keep")
    assert errors_in(goldsift, write(tmp_path, [chat("a", status=500)]), "--keep") == (1, 2)


def test_erasure_reaches_failed_requests_without_messages(context, goldsift, tmp_path):
    failed = [{"user_id": name, "status": 500} for name in ("u-1", "u-2")]
    file = write(tmp_path, [chat("a"), *failed])
    assert errors_in(goldsift, file, "--keep") == (2, 3)
    assert goldsift("erase", "--subject", "u-1", "--yes").code == 0
    assert errors_in(goldsift) == errors_in(goldsift, file, "--keep") == (1, 2)


def test_a_duration_without_a_unit_is_checked_also_beside_an_older_catalog(
    context, goldsift, tmp_path
):
    def timed(number, took):
        time = f"2026-01-0{number}T10:00:00Z"
        return [chat(f"{number}-{n}", timestamp=time, elapsed=took + n / 99) for n in range(60)]

    goldsift("traffic", write(tmp_path, timed(1, 1)), "--keep")
    [older] = (context.folder / "catalog").glob("traffic-*")
    pq.write_table(pq.read_table(older).drop_columns(["duration", "thread_hash"]), older)
    calm = goldsift("traffic", write(tmp_path, timed(2, 1) + timed(3, 1)), "--keep", "--check")
    assert (calm.code, "are missing: tokens, cost." in calm.out) == (0, True)
    slow = goldsift("traffic", write(tmp_path, timed(4, 9)), "--keep", "--check")
    assert (slow.code, "Duration (no unit) p50 rose from 1.3 to 9.3" in slow.out) == (1, True)
