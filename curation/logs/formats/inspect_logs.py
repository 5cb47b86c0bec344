"""Inspect's logs, as JSON or as `.eval` archives: a conversation for each sample and epoch."""

from collections.abc import Iterator
from typing import Any

from curation.errors import BadInput
from curation.logs.files import limits
from curation.logs.files.field_names import first, object_at, objects_at
from curation.logs.files.json_values import as_text, parse_json
from curation.logs.files.locations import InputFile
from curation.logs.files.records import FileEntry, Unreadable
from curation.logs.formats.log_format import LogFormat
from curation.logs.normalize.conversations import ConversationDraft, logged_score
from curation.logs.normalize.messages import read_messages
from curation.logs.normalize.metadata import (
    error_text,
    known,
    response_facts,
    scalars,
    summed,
    usage_facts,
)
from curation.logs.normalize.payloads import asked, read_tools
from curation.logs.normalize.values import number
from curation.model.conversation import LoggedScore, Rejection

_HEADERS = ("header.json", "_journal/start.json")  # A run that has not ended has only the second.
_GRADES = {"C": "pass", "I": "fail"}


def recognises(record: dict[str, Any]) -> bool:
    return first(record, "eval.task") is not None or {"epoch", "target", "messages"} <= set(record)


def _unpack(log: dict[str, Any]) -> list[dict[str, Any]]:
    if "epoch" in log:
        return [log]
    return [sample | {"eval": log["eval"]} for sample in objects_at(log, "samples")]


def archive_entries(file: InputFile) -> Iterator[FileEntry | Rejection]:
    """Yield each sample of an `.eval` file, with its number as its line."""
    with file.open_archive() as archive:
        # A sample that was run again is in the archive twice, and its name finds the later one.
        names = list(dict.fromkeys(archive.namelist()))
        header = next((name for name in _HEADERS if name in names), None)
        if header is None:
            raise BadInput(f"{file.name} is an archive. Unpack it, and name the logs in it.")
        samples = [name for name in names if name.startswith("samples/") and name.endswith(".json")]
        about = None
        for line, name in enumerate([header, *samples]):
            place = FileEntry(None, file.name, line)
            try:
                if archive.getinfo(name).file_size > limits.LARGEST_DOCUMENT:
                    raise Unreadable(f"it is over {limits.in_megabytes(limits.LARGEST_DOCUMENT)}")
                value = parse_json(archive.read(name))
            except Unreadable as cause:
                yield place.rejected(cause)
                continue
            if name == header:
                about = first(value, "eval")
            else:
                yield place.holding(value | {"eval": about} if isinstance(value, dict) else value)


def convert(sample: dict[str, Any]) -> ConversationDraft:
    attachments = object_at(sample, "attachments")
    messages = read_messages(_resolved(sample.get("messages") or [], attachments))
    calls = [event for event in objects_at(sample, "events") if event.get("event") == "model"]
    epoch = sample.get("epoch", 1)
    return ConversationDraft(
        messages=messages or asked(_resolved(sample.get("input"), attachments)),
        id=sample.get("id") if epoch == 1 else f"{sample.get('id')}_epoch_{epoch}",
        timestamp=first(sample, "started_at", "eval.created"),
        tools=read_tools(_resolved({"tools": calls[-1].get("tools")}, attachments))
        if calls
        else [],
        metadata=scalars(sample.get("metadata")) | _facts(sample),
        scores=[
            score
            for name, each in object_at(sample, "scores").items()
            for score in _scores(name, each)
        ],
    )


def _resolved(value: Any, attachments: dict[str, Any]) -> Any:
    """Put back the long texts that Inspect stores once and refers to by hash."""
    if isinstance(value, str) and value.startswith("attachment://"):
        return attachments.get(value.removeprefix("attachment://"), value)
    if isinstance(value, dict):
        return {key: _resolved(each, attachments) for key, each in value.items()}
    return [_resolved(each, attachments) for each in value] if isinstance(value, list) else value


def _facts(sample: dict[str, Any]) -> dict[str, Any]:
    used = object_at(sample, "model_usage").values()
    totals = summed([usage_facts(each) | known(cost_usd=each.get("total_cost")) for each in used])
    seconds = number(sample.get("total_time"))
    return (
        known(model=first(sample, "eval.model"))
        | response_facts(sample.get("output"))
        | totals
        | known(
            task=first(sample, "eval.task"),
            epoch=sample.get("epoch"),
            target=as_text(sample.get("target")),
            latency_ms=None if seconds is None else round(seconds * 1000, 3),
            error=error_text(sample.get("error")),
        )
    )


def _scores(scorer: str, score: dict[str, Any]) -> list[LoggedScore]:
    value = score.get("value")
    answers = value if isinstance(value, dict) else {scorer: value}
    return [
        each
        for question, answer in answers.items()
        for each in logged_score(
            "inspect", question, _GRADES.get(as_text(answer), answer), score.get("explanation")
        )
    ]


FORMAT = LogFormat("inspect", recognises, convert, unpack=_unpack)
