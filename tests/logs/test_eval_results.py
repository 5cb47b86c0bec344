import io
import json

from curation.logs.files.locations import zipfile
from tests.logs.support import (
    assistant,
    contents,
    conversations,
    file,
    jsonl,
    only,
    said,
    scores,
    user,
)

EXCHANGE = [("user", "Hello"), ("assistant", "Hi")]


def test_label_studios_annotations_are_labels_and_its_predictions_verdicts():
    choice = {"from_name": "tone", "type": "choices", "value": {"choices": ["Good"]}}
    note = {"from_name": "why", "type": "textarea", "value": {"text": ["Warm"]}}
    task = {
        "id": 9,
        "data": {"said": "Hello", "replied": "Hi"},
        "annotations": [
            {"completed_by": 4, "result": [choice, note]},
            {"completed_by": 5, "was_cancelled": True, "result": [choice]},
        ],
        "predictions": [
            {"model_version": "v1", "result": [{"from_name": "stars", "value": {"rating": 3}}]}
        ],
    }
    found = only(jsonl(task), mapping={"input": "data.said", "output": "replied"})
    assert (found.id, said(found), found.scores[0].reason) == ("9", EXCHANGE, "Warm")
    assert scores(found) == [("4", "tone", "Good", True), ("v1", "stars", "3", False)]


def test_a_failed_promptfoo_assertion_is_a_score_and_an_outage_an_error():
    parts = [{"pass": passed, "assertion": {"type": "contains"}} for passed in (False, True)]
    failed = {
        "prompt": {"raw": json.dumps([user("Hello")])},
        "provider": {"id": "m1"},
        "response": {"output": "Hi"},
        "success": False,
        "failureReason": 1,
        "error": "Expected Bye",
        "gradingResult": {"componentResults": parts},
    }
    down = {"prompt": {"raw": "Hello"}, "success": False, "failureReason": 2, "error": "Timeout"}
    for log in (jsonl(failed, down), jsonl({"results": {"version": 3, "results": [failed, down]}})):
        first, second = conversations(log)
        assert (said(first), first.metadata) == (EXCHANGE, {"model": "m1"})
        assert [each[1:3] for each in scores(first)] == [("success", "fail"), ("contains", "fail")]
        assert (second.metadata["error"], scores(second)[0][2]) == ("Timeout", "error")


def test_an_inspect_log_packed_with_zstandard_reads_like_its_json():
    messages = [
        user("attachment://abc"),
        assistant(
            [{"type": "reasoning", "reasoning": "Look"}],
            tool_calls=[{"id": "t1", "function": "find", "arguments": {"n": 1}}],
        ),
        {
            "role": "tool",
            "tool_call_id": "t1",
            "function": "find",
            "content": "",
            "error": {"message": "gone"},
        },
    ]
    sample = {
        "id": 1,
        "epoch": 2,
        "target": "Hi",
        "messages": messages,
        "attachments": {"abc": "Hello"},
        "scores": {"match": {"value": "I"}},
    }
    header = {"eval": {"task": "greet", "model": "m1"}}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("_journal/start.json", json.dumps(header))
        archive.writestr("samples/1_epoch_2.json", json.dumps(sample))

    found = only(file(packed.getvalue(), "run.eval"))

    assert contents([found]) == contents([only(jsonl(header | {"samples": [sample]}))])
    assert said(found) == [("user", "Hello"), ("assistant", ""), ("tool", "Error: gone")]
    assert (found.id, found.messages[1].reasoning, found.metadata["task"]) == (
        "1_epoch_2",
        "Look",
        "greet",
    )
    assert scores(found) == [("inspect", "match", "fail", False)]


def test_deepevals_single_turns_and_conversations_are_read():
    metric = {"name": "Bias", "score": 0.1, "success": True, "evaluationModel": "judge"}
    tool = {"name": "find", "inputParameters": {"n": 1}, "output": "ok"}
    single = {
        "name": "a",
        "input": "Hello",
        "actualOutput": "Hi",
        "toolsCalled": [tool],
        "retrievalContext": ["Policy"],
        "metricsData": [metric],
    }
    dialogue = {"name": "b", "turns": [user("Hello") | {"userId": "u1"}, assistant("Hi")]}
    first, second = conversations(
        jsonl({"testCases": [single], "conversationalTestCases": [dialogue]})
    )
    assert said(first) == [
        ("user", "Hello"),
        ("assistant", ""),
        ("tool", "ok"),
        ("assistant", "Hi"),
    ]
    assert (first.documents[0].text, scores(first)) == (
        "Policy",
        [("judge", "Bias", "pass", False)],
    )
    assert (second.subject, said(second)) == ("u1", EXCHANGE)
