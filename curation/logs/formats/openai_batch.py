"""A batch's input and output files, joined by `custom_id`. Anthropic's batches are read too."""

from difflib import SequenceMatcher
from typing import Any

from curation.errors import BadInput
from curation.logs.files.field_names import first, object_at
from curation.logs.files.records import FileEntry, Unreadable
from curation.logs.formats.api_calls import read_exchange
from curation.logs.formats.exchanges import Exchange
from curation.logs.formats.joining import joined
from curation.logs.formats.log_format import Drafts, LogEntries, LogFormat
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.metadata import error_text, known
from curation.logs.normalize.values import identifier


def recognises(record: dict[str, Any]) -> bool:
    is_output = {"response", "error"} <= set(record) or first(
        record, "response.body", "result.type"
    )
    return "custom_id" in record and bool(_request(record) or is_output)


def _request(record: dict[str, Any]) -> dict[str, Any]:
    return object_at(record, "body", "params")


def _join(records: LogEntries) -> Drafts:
    batch_of = _pair_files(records)

    def split(entry: FileEntry) -> list[tuple[tuple[str, str], dict[str, Any]]]:
        return [((batch_of.get(entry.file, entry.file), _custom_id(entry.value)), entry.value)]

    return joined(records, split, _assemble)


def _custom_id(record: dict[str, Any]) -> str:
    if (custom_id := identifier(record.get("custom_id"))) is None:
        raise Unreadable("it has no custom_id")
    return custom_id


def _pair_files(records: LogEntries) -> dict[str, str]:
    """Find each output file's input file.

    Batches often reuse ids such as `request-1`. Of the inputs that share the most ids with the
    output, it takes the one with the most similar name.
    """
    inputs: dict[str, set[str]] = {}
    outputs: dict[str, set[str]] = {}
    for entry in records.entries():
        if (
            isinstance(entry, FileEntry)
            and (custom_id := first(entry.value, "custom_id")) is not None
        ):
            side = inputs if _request(entry.value) else outputs
            side.setdefault(entry.file, set()).add(str(custom_id))
    return {name: _input_of(name, ids, inputs) for name, ids in outputs.items()}


def _input_of(output: str, ids: set[str], inputs: dict[str, set[str]]) -> str:
    fits = {
        name: (len(ids & asked), SequenceMatcher(None, name, output).ratio())
        for name, asked in inputs.items()
        if not ids.isdisjoint(asked)
    }
    best = sorted(name for name, fit in fits.items() if fit == max(fits.values()))
    if len(best) > 1:
        raise BadInput(
            f"{output} could be the output of {best[0]} or of {best[1]}, which have the same ids. "
            "Read one batch at a time."
        )
    return best[0] if best else output


def _assemble(records: list[dict[str, Any]]) -> ConversationDraft:
    requests = [_request(record) for record in records if _request(record)]
    results = [record for record in records if not _request(record) or "response" in record]
    if len(requests) > 1 or len(results) > 1:
        raise Unreadable("its custom_id stands twice in one batch; read one batch at a time")
    result = results[0] if results else {}
    outcome = first(result, "result.type")
    failure = first(result, "error", "result.error") or (
        outcome if outcome != "succeeded" else None
    )
    envelope = known(
        id=records[0]["custom_id"],
        status_code=first(result, "response.status_code"),
        error=error_text(failure),
    )
    response = object_at(result, "response.body", "result.message")
    call = read_exchange(Exchange(requests[0] if requests else {}, response, envelope, True))
    if not requests:
        raise Unreadable("it has no request; name the batch's input file too")
    if call is None:
        raise Unreadable("it holds no chat request or reply")
    return call.draft


FORMAT = LogFormat("openai-batch", recognises, join=_join)
