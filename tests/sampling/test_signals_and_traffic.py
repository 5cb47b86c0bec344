import pytest

from curation.model.conversation import Transcript
from curation.sampling.signals import signal_names, signals_of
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
