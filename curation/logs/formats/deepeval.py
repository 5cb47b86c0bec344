"""DeepEval's test runs, of single turns and of conversations."""

from typing import Any

from curation.logs.files.field_names import first, object_at, objects_at
from curation.logs.formats.log_format import LogFormat
from curation.logs.normalize.content import Turn
from curation.logs.normalize.conversations import ConversationDraft, logged_score
from curation.logs.normalize.messages import read_messages
from curation.logs.normalize.metadata import known, scalars
from curation.logs.normalize.payloads import read_documents
from curation.logs.normalize.values import number
from curation.model.conversation import LoggedScore

_LISTS = ("testCases", "conversationalTestCases")


def recognises(record: dict[str, Any]) -> bool:
    return "testRunData" in record or any(isinstance(record.get(key), list) for key in _LISTS)


def _unpack(record: dict[str, Any]) -> list[dict[str, Any]]:
    run = object_at(record, "testRunData") or record
    model = first(run, "hyperparameters.model")
    return [{"model": model} | case for key in _LISTS for case in objects_at(run, key)]


def convert(case: dict[str, Any]) -> ConversationDraft:
    turns = objects_at(case, "turns") or [
        {"role": "user", "content": case["input"]},
        case | {"role": "assistant", "content": case.get("actualOutput")},
    ]
    retrieved = [each for turn in turns for each in turn.get("retrievalContext") or ()]
    passages = [
        {"id": each.get("source"), "text": each.get("context")} if isinstance(each, dict) else each
        for each in retrieved
    ]
    seconds = number(case.get("completionTime"))
    return ConversationDraft(
        messages=read_messages([message for turn in turns for message in _messages(turn)]),
        id=case.get("name"),
        subject=next(filter(None, (turn.get("userId") for turn in turns)), None),
        documents=read_documents(passages or case.get("context")),
        metadata=scalars(first(case, "metadata", "additionalMetadata"))
        | known(
            model=case.get("model"),
            expected_output=first(case, "expectedOutput", "expectedOutcome"),
            tags=case.get("tags") or None,
            latency_ms=None if seconds is None else round(seconds * 1000, 3),
            input_tokens=case.get("inputTokenCount"),
            output_tokens=case.get("outputTokenCount"),
            cost_usd=case.get("tokenCost"),
        ),
        scores=[score for metric in objects_at(case, "metricsData") for score in _score(metric)],
    )


def _messages(turn: dict[str, Any]) -> list[Turn]:
    """Convert a turn. The tools that it called come before what it said."""
    messages: list[Turn] = []
    for tool in objects_at(turn, "toolsCalled"):
        call = {
            "name": tool.get("name"),
            "arguments": first(tool, "inputParameters", "input_parameters"),
        }
        messages.append(
            {"role": "assistant", "tool_calls": [call], "reasoning": tool.get("reasoning")}
        )
        if tool.get("output") is not None:
            messages.append({"role": "tool", "content": tool["output"]})
    return [*messages, {"role": turn.get("role"), "content": turn.get("content")}]


def _score(metric: dict[str, Any]) -> list[LoggedScore]:
    """Prefer pass or fail to the score, since only the metric knows its threshold and direction."""
    answer = {True: "pass", False: "fail", None: metric.get("score")}[metric.get("success")]
    reason = first(metric, "error", "reason")
    rater = metric.get("evaluationModel") or "deepeval"
    return logged_score(
        rater, metric.get("name"), "error" if metric.get("error") else answer, reason
    )


FORMAT = LogFormat("deepeval", recognises, convert, unpack=_unpack)
