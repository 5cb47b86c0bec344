"""promptfoo's results, as JSON or JSONL: a conversation for each prompt, provider and test."""

from typing import Any

from curation.logs.files.field_names import first, keys_named, object_at, objects_at
from curation.logs.formats.log_format import LogFormat
from curation.logs.normalize.conversations import ConversationDraft, logged_score
from curation.logs.normalize.messages import read_messages
from curation.logs.normalize.metadata import error_text, finish_reason, known, scalars, usage_facts
from curation.logs.normalize.payloads import DOCUMENT_NAMES, answered, asked, read_documents
from curation.logs.normalize.values import number
from curation.model.conversation import LoggedScore

_FAILED_TO_RUN = 2  # A `failureReason`. With 1, `error` only says which assertion failed.


def _is_result(record: dict[str, Any]) -> bool:
    return "success" in record and first(record, "prompt.raw") is not None


def recognises(record: dict[str, Any]) -> bool:
    return any(map(_is_result, _unpack(record)[:1]))


def _unpack(record: dict[str, Any]) -> list[dict[str, Any]]:
    time = first(record, "results.timestamp", "timestamp", "createdAt")
    results = objects_at(record, "results.results", "results")
    return [{"timestamp": time} | result for result in results] or [record]


def convert(result: dict[str, Any]) -> ConversationDraft:
    response = object_at(result, "response")
    variables = object_at(result, "vars", "testCase.vars")
    prompt = asked(response.get("prompt") or result["prompt"]["raw"])
    return ConversationDraft(
        messages=prompt + _reply(response.get("output")),
        id=result.get("id"),
        timestamp=result.get("timestamp"),
        thread=response.get("sessionId"),
        documents=read_documents(first(variables, *keys_named(variables, DOCUMENT_NAMES))),
        metadata=scalars(first(result, "testCase.metadata")) | _facts(result, response),
        scores=_scores(result),
    )


def _reply(output: Any) -> list[dict[str, Any]]:
    """Read an output, which is a list of calls if the model called tools."""
    if isinstance(output, list) and output and all(first(each, "function.name") for each in output):
        return read_messages([{"role": "assistant", "tool_calls": output}])
    return [] if output is None else answered(output)


def _facts(result: dict[str, Any], response: dict[str, Any]) -> dict[str, Any]:
    did_not_run = result.get("failureReason") == _FAILED_TO_RUN or not response
    return usage_facts(response.get("tokenUsage")) | known(
        model=first(result, "provider.label", "provider.id", "provider"),
        description=first(result, "description", "testCase.description"),
        prompt_index=result.get("promptIdx"),
        latency_ms=number(result.get("latencyMs")),
        cost_usd=number(result.get("cost")),
        finish_reason=finish_reason(response.get("finishReason")),
        error=error_text(response.get("error") or (did_not_run and result.get("error"))),
    )


def _scores(result: dict[str, Any]) -> list[LoggedScore]:
    outcome = "pass" if result["success"] else "fail"
    if not result["success"] and not result.get("gradingResult"):
        outcome = "error"
    scores = logged_score("promptfoo", "success", outcome, first(result, "gradingResult.reason"))
    # Several assertions of one type make one question, which passes only if all of them do.
    by_name: dict[str, dict[str, Any]] = {}
    for part in objects_at(result, "gradingResult.componentResults"):
        name = first(part, "assertion.metric", "assertion.type")
        if name and by_name.setdefault(name, part).get("pass"):
            by_name[name] = part
    for name, part in by_name.items():
        answer = "pass" if part.get("pass") else "fail"
        scores += logged_score(
            "promptfoo", name, answer, part.get("reason"), by_person=name == "human"
        )
    for name, value in object_at(result, "namedScores").items():
        scores += [] if name in by_name else logged_score("promptfoo", name, value)
    return scores


FORMAT = LogFormat("promptfoo", recognises, convert, unpack=_unpack)
